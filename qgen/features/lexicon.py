"""What the training data says about each piece: whether it is generated, and how it is spelled and spaced."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from qgen.config import ModelSettings
from qgen.features.forms import learn_forms, other_forms
from qgen.features.windows import Window
from qgen.text.atoms import WORD_START, Shape
from qgen.text.pieces import END, UNKNOWN, Pieces, Tokenizer
from qgen.text.scripts import QUESTION_MARKS, mostly_unspaced

_NO_FORMS = np.zeros(0, np.int32)
_COMMON = 100  # How many of the most frequent pieces count as grammar rather than content.
_GRAMMAR = 30  # The most frequent words are no form of another: "for" is none of "form".
_SELDOM = 12  # Words in lower case that a piece must end for each name that it ends.
_SAMPLE = 200_000  # Examples. More would change no count's rank enough to matter.


@dataclass(frozen=True)
class Lexicon:
    """Each array but `shortlist` has an entry for every piece of the vocabulary."""

    shortlist: np.ndarray  # The pieces that the decoder can write without copying, UNKNOWN and END first.
    spellings: list[str]  # Of the shortlist, as questions most often have them.
    common: np.ndarray  # Frequent in questions: "what", "the", "year".
    lower: np.ndarray  # A word that is most often in lower case inside a sentence, or the end of such words.
    no_space_before: np.ndarray
    no_space_after: np.ndarray
    frequent: np.ndarray  # The passages' most frequent words, by which their language is known.
    frequent_share: float  # Their share of the passages' words.
    question_mark: int  # The piece that nearly every question ends with, or UNKNOWN.
    unspaced: bool  # Whether the language puts no space between words.
    # The other form in which a word can be copied, or UNKNOWN. Empty for a model without `forms`.
    forms: np.ndarray = field(default_factory=_NO_FORMS.copy)

    @property
    def names(self) -> np.ndarray:
        """The places in the shortlist of words that are spelled with a capital."""
        return np.flatnonzero([word[:1].isupper() for word in self.spellings])

    def slots(self, keys: np.ndarray) -> np.ndarray:
        """Each key's place in the shortlist, or UNKNOWN's."""
        places = self.shortlist.searchsorted(keys).clip(max=len(self.shortlist) - 1)
        return np.where(self.shortlist[places] == keys, places, UNKNOWN)


def look_up(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A lexicon array's entries. Keys outside the vocabulary get UNKNOWN's, which is always false."""
    return table[np.where((keys >= 0) & (keys < len(table)), keys, UNKNOWN)]


def _count(keys: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(keys[keys < size], minlength=size)


def _top(counts: np.ndarray, number: int) -> np.ndarray:
    chosen = np.zeros(len(counts), bool)
    chosen[np.argsort(-counts, kind="stable")[:number]] = True
    return chosen & (counts > 0)


def _whole(pieces: Pieces) -> np.ndarray:
    return ~pieces.glued & ~np.append(pieces.glued[1:], False)


def build_lexicon(
    windows: Sequence[Window], questions: Sequence[str], tokenizer: Tokenizer, settings: ModelSettings
) -> Lexicon:
    """Count over the training examples. A shortlist of 0 keeps the whole vocabulary."""
    stride = len(windows) // _SAMPLE + 1
    windows, questions, size = windows[::stride], questions[::stride], len(tokenizer)
    encoded = [tokenizer.encode(question) for question in questions]
    asked = Pieces(*(np.concatenate([getattr(one, name) for one in encoded]) for name in Pieces.__slots__))
    lengths = np.array([len(one) for one in encoded])
    owner = np.arange(len(encoded)).repeat(lengths)
    first = np.append(True, owner[1:] != owner[:-1])
    last = np.roll(first, -1)
    touching = asked.touching() & ~first
    whole = _whole(asked)

    passages = list({id(window.passage): window.passage for window in windows}.values())
    keys = np.concatenate([passage.pieces.keys for passage in passages])
    shapes = np.concatenate([passage.pieces.shapes for passage in passages])
    alone = np.concatenate([_whole(passage.pieces) for passage in passages])
    opens = np.concatenate([np.diff(passage.sentences, prepend=-1) != 0 for passage in passages])
    words = np.concatenate([is_word_start(passage.pieces) for passage in passages])
    lower = _count(keys[alone & (shapes == Shape.LOWER)], size)
    capital = _count(keys[alone & ~opens & np.isin(shapes, (Shape.TITLE, Shape.UPPER))], size)
    closes = np.concatenate([one.pieces.glued & ~np.append(one.pieces.glued[1:], False) for one in passages])
    ends_names = _count(keys[closes & (shapes != Shape.LOWER)], size)
    ends_words = _count(keys[closes & (shapes == Shape.LOWER)], size) > _SELDOM * (ends_names + 1)
    occurrences = _count(keys[words & alone], size)
    frequent = _top(occurrences, _COMMON)
    forms = _NO_FORMS
    if settings.forms:
        is_word = (lower > capital) & ~_top(occurrences, min(_GRAMMAR, size // 20))
        forms = learn_forms(windows, [one.keys for one in encoded], tokenizer.vocabulary, is_word)

    if settings.shortlist:
        copyable = (np.append(one.keys, other_forms(one, forms)) for one in windows)
        in_window = [(one.keys[:, None] == keys).any(1) for one, keys in zip(encoded, copyable, strict=True)]
        needed = _count(asked.keys[whole & ~(np.concatenate(in_window) & (settings.copy != "none"))], size)
        listed = _top(needed, settings.shortlist)
    else:
        listed = np.ones(size, bool)
    endings = _count(asked.keys[last], size)
    mark = int(endings.argmax())
    if tokenizer.vocabulary[mark] not in QUESTION_MARKS or endings[mark] < 0.9 * len(encoded):
        mark = UNKNOWN
    listed[[UNKNOWN, END, mark]] = True
    shortlist = np.flatnonzero(listed)

    # A capital that opens a question says nothing about the word.
    columns = (column[whole].tolist() for column in (asked.keys, asked.starts, asked.ends, owner))
    spellings = Counter(
        (key, questions[index][start:end] if start else questions[index][:end].lower())
        for key, start, end, index in zip(*columns, strict=True)
    )
    usual = {key: form for (key, form), _ in reversed(spellings.most_common())}

    return Lexicon(
        shortlist=shortlist,
        spellings=[usual.get(key) or tokenizer.vocabulary[key].lstrip(WORD_START) for key in shortlist.tolist()],
        common=_top(_count(asked.keys[whole], size), min(_COMMON, size // 20)),
        lower=(lower > capital) | ends_words,
        no_space_before=_count(asked.keys[touching], size) > 0.7 * _count(asked.keys[~first], size),
        no_space_after=_count(asked.keys[np.roll(touching, -1) & ~last], size) > 0.7 * _count(asked.keys[~last], size),
        frequent=frequent,
        frequent_share=float(occurrences[frequent].sum() / max(words.sum(), 1)),
        question_mark=mark,
        unspaced=mostly_unspaced(" ".join(questions[:1000])),
        forms=forms,
    )


def is_word_start(pieces: Pieces) -> np.ndarray:
    """Whether each piece begins a word of letters."""
    return ~pieces.glued & (pieces.shapes <= Shape.CASELESS) & (pieces.shapes != Shape.NUMBER)
