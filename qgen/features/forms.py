"""Each word's other form, as questions need it: "preach" for "preached", learnt from any language's examples."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from qgen.features.windows import Window
from qgen.text.atoms import WORD_START, Shape
from qgen.text.pieces import END, UNKNOWN

DROPPED = END  # The other form of a piece that is only an ending, such as the "ed" of "flow" + "ed".
_STEM, _ENDING = 3, 3  # The fewest letters that two forms share, and the most that differ.
_WORDS = 20  # A change of ending is a rule once this many different words have shown it.
_OFTEN = 4  # A word that has changed so this often needs no rule: "stopped" to "stop".


def _stem(piece: str) -> str:
    return piece[: _STEM + piece.startswith(WORD_START)]


def learn_forms(
    windows: Sequence[Window], questions: Sequence[np.ndarray], vocabulary: Sequence[str], is_word: np.ndarray
) -> np.ndarray:
    """For each word, and each piece that ends one, the piece that questions write in its place, or UNKNOWN."""
    keys = {
        piece: key
        for key, piece in enumerate(vocabulary)
        if piece.removeprefix(WORD_START).isalpha() and (is_word[key] or not piece.startswith(WORD_START))
    }
    stems = {key: _stem(piece) for piece, key in keys.items()}
    seen: Counter[tuple[str, str]] = Counter()
    for window, question in zip(windows, questions, strict=True):
        read, asked = set(window.keys.tolist()), set(question.tolist())
        for new in filter(stems.__contains__, asked - read):
            seen.update((vocabulary[old], vocabulary[new]) for old in read - asked if stems.get(old) == stems[new])

    changes: Counter[tuple[str, str]] = Counter()
    shown = defaultdict(list)
    for (before, after), count in seen.items():
        shared = sum(before[:size] == after[:size] for size in range(1, len(before) + 1))
        if max(len(before), len(after)) - shared <= _ENDING:
            changes[before[shared:], after[shared:]] += 1
            if count >= _OFTEN:
                shown[before].append((after, 0))
    rules = defaultdict(list)
    for (ending, other), count in changes.items():
        if count >= _WORDS:
            rules[ending].append(other)

    # The model cannot see which form it would copy, so a word is only cut back or given the commonest ending.
    added = max(rules[""], key=lambda ending: changes["", ending], default="")

    forms = np.full(len(vocabulary), UNKNOWN, np.int32)
    for piece, key in keys.items():
        cuts = range(max(len(piece) - _ENDING, len(_stem(piece))), len(piece) + 1)
        others = [(piece[:cut] + other, changes[piece[cut:], other]) for cut in cuts for other in rules[piece[cut:]]]
        others = [one for one in others + shown[piece] if len(one[0]) < len(piece) or one[0] == piece + added]
        if "" in rules[piece]:
            forms[key] = DROPPED
        elif known := [(seen[piece, other], count, other) for other, count in others if other in keys]:
            forms[key] = keys[max(known)[2]]
    return forms


def other_forms(window: Window, forms: np.ndarray) -> np.ndarray:
    """For each piece of the window, another that can take its place and end its word, or -1. Names have none."""
    if not len(forms):
        return np.zeros(0, np.int64)
    pieces = window.passage.pieces[window.part]
    plain = (pieces.keys < len(forms)) & ((pieces.shapes == Shape.LOWER) | (pieces.shapes == Shape.CASELESS))
    others = forms[np.where(plain, pieces.keys, UNKNOWN)].astype(np.int64)
    # Inside a word there is none, unless the piece is a word itself and only an ending follows.
    inner = np.flatnonzero(pieces.glued[1:])
    is_stem = (others[inner] > DROPPED) & ~pieces.glued[inner] & (others[inner + 1] == DROPPED)
    others[inner] = np.where(is_stem, pieces.keys[inner], UNKNOWN)
    return np.where(others > DROPPED, others, -1)
