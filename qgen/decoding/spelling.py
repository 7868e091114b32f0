"""Folded pieces back to a question as a person would write it."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from qgen.bundle import Bundle
from qgen.decoding.verbs import is_inflected_in, plain_verb, singular_verb
from qgen.features.forms import other_forms
from qgen.features.lexicon import Lexicon, look_up
from qgen.features.windows import Window
from qgen.records import Question, Span, Token
from qgen.text.atoms import WORD_START, Shape
from qgen.text.scripts import PLAIN_QUOTES, has_unspaced

_NEVER_IN_NAMES = {"the", "a", "an", "in", "on", "at", "by", "for", "from", "after", "when", "while", "as", "if"}
_NEVER_IN_NAMES |= {"during", "before", "since", "until", "between", "with", "under", "to", "although", "because"}
_NEVER_IN_NAMES |= {"each", "every", "some", "many", "most", "both", "several", "this", "these", "his", "her", "their"}
_NEAR = 1000  # Characters on each side that may show how a word is written inside a sentence.
_PARTNERS = {")": "(", "]": "[", "}": "{", "）": "（", "」": "「", "』": "『", "»": "«", '"': '"'}


def align(keys: Sequence[int], source: Sequence[int], near: int) -> list[int | None]:
    """The source position of each key, taking the longest runs first, and of those the nearest to `near`."""
    places: dict[int, list[int]] = {}
    for position, key in enumerate(source):
        places.setdefault(key, []).append(position)
    runs: dict[tuple[int, int], int] = {}
    for index in reversed(range(len(keys))):
        for position in places.get(keys[index], ()):
            runs[index, position] = 1 + runs.get((index + 1, position + 1), 0)
    aligned: list[int | None] = [None] * len(keys)
    for (index, position), length in sorted(runs.items(), key=lambda run: (-run[1], abs(run[0][1] - near))):
        if aligned[index] is None:
            for step in range(length):
                if aligned[index + step] is not None:
                    break
                aligned[index + step] = position + step
    return aligned


def _pair_up(texts: list[str]) -> tuple[set[int], set[int]]:
    """Blank each bracket or quotation mark without a partner. Return where pairs open and where they close."""
    waiting: list[int] = []
    opening, closing = set(), set()
    marks = [text.translate(PLAIN_QUOTES) for text in texts]
    for index, mark in enumerate(marks):
        if waiting and marks[waiting[-1]] == _PARTNERS.get(mark):
            opening.add(waiting.pop())
            closing.add(index)
        elif mark in _PARTNERS.values():
            waiting.append(index)
        elif mark in _PARTNERS:
            texts[index] = ""
    for index in waiting:
        texts[index] = ""
    for indices, curly in ((opening, "“"), (closing, "”")):
        for index in indices:
            if marks[index] == '"' and texts[index] not in (curly, "„"):
                texts[index] = '"'
    if any(texts[index] == '"' for index in opening | closing):
        texts[:] = ['"' if mark == '"' and text else text for mark, text in zip(marks, texts, strict=True)]
    return opening, closing


def _in_sentence_case(window: Window, position: int, lexicon: Lexicon) -> bool:
    """Whether the piece at `position` of the passage has its capital only because it opens a sentence."""
    passage, pieces = window.passage, window.passage.pieces
    if pieces.shapes[position] != Shape.TITLE or pieces.glued[position]:
        return False
    if position and passage.sentences[position - 1] == passage.sentences[position]:
        return False
    end = position + 1
    while end < len(pieces) and pieces.glued[end]:
        end += 1
    word = passage.text[slice(*passage.characters(Span(position, end)))]
    starts_name = end < len(pieces) and pieces.shapes[end] == Shape.TITLE
    if word == "I" or (starts_name and word.lower() not in _NEVER_IN_NAMES):
        return False
    near = passage.text[max(pieces.starts[position] - _NEAR, 0) : pieces.starts[position] + _NEAR]
    if look_up(lexicon.lower, pieces.keys[end - 1 : end])[0]:
        return end == position + 1 or not re.search(rf"[\w,] {re.escape(word)}\b", near)
    return f" {word.lower()} " in near


def _is_word(bundle: Bundle, text: str) -> bool:
    keys = bundle.tokenizer.encode(text).keys
    return len(keys) == 1 and bool(look_up(bundle.lexicon.lower, keys)[0])


def keys_of(slots: Sequence[int], window: Window, lexicon: Lexicon) -> np.ndarray:
    """The keys that a hypothesis's extended ids stand for."""
    return np.concatenate([lexicon.shortlist, window.keys, other_forms(window, lexicon.forms)])[list(slots)]


def spell(slots: Sequence[int], log_probabilities: Sequence[float], window: Window, bundle: Bundle) -> Question:
    """Copied pieces take the passage's spelling and spacing, and the rest take the training questions'."""
    lexicon = bundle.lexicon
    size, source = len(lexicon.shortlist), window.keys.tolist()
    keys = keys_of(slots, window, lexicon)
    tables = (lexicon.common, lexicon.no_space_before, lexicon.no_space_after)
    common, no_space_before, no_space_after = (look_up(table, keys).tolist() for table in tables)
    aligned = align(keys.tolist(), source, window.answer.start - window.extent.start)
    follows = [
        index > 0 and place is not None and aligned[index - 1] == place - 1 for index, place in enumerate(aligned)
    ]
    pieces, passage = window.passage.pieces, window.passage.text
    texts: list[str] = []
    spans: list[Span | None] = []
    glued: list[bool] = []
    for index, (slot, place) in enumerate(zip(slots, aligned, strict=True)):
        alone = not follows[index] and not any(follows[index + 1 : index + 2])
        if place is None and slot >= size:  # Another form of a word in the window.
            piece = bundle.tokenizer.vocabulary[keys[index]]
            text, span, inside = piece.removeprefix(WORD_START), None, not piece.startswith(WORD_START)
        elif place is None or (slot < size and common[index] and (alone or index == 0)):
            text, span, inside = lexicon.spellings[slot], None, False
            if text.istitle() and is_inflected_in(
                text.lower(), passage[slice(*window.passage.characters(window.extent))]
            ):
                text = text.lower()  # "Institute" is the usual spelling, but not for the plain form of "instituted".
        else:
            place += window.extent.start
            span, inside = window.passage.characters(Span(place, place + 1)), bool(pieces.glued[place])
            text = "".join(filter(str.isprintable, passage[slice(*span)]))
            if _in_sentence_case(window, place, lexicon):
                text = text.lower()
        texts.append(text)
        spans.append(span)
        glued.append(inside)
    opening, closing = _pair_up(texts)
    whole = ["" if any(glued[index : index + 2]) else text for index, text in enumerate(texts)]
    if change := plain_verb(whole, [span is not None for span in spans], partial(_is_word, bundle)):
        texts[change[0]], spans[change[0]] = change[1], None
    if whole[0].lower() in ("what", "who") and aligned[1:2] == [window.answer.end - window.extent.start]:
        answer = passage[slice(*window.passage.characters(window.answer))]
        if verb := singular_verb(whole[1:], answer, partial(_is_word, bundle)):
            texts[1], spans[1] = verb, None

    question, tokens, last = "", [], -1
    for index, (text, span) in enumerate(zip(texts, spans, strict=True)):
        if text and question:
            before = spans[last]
            if follows[index] and last == index - 1 and span and before:
                tight = not any(map(str.isspace, passage[before.end : span.start]))
            elif glued[index] or last in opening or index in closing:
                tight = True
            elif lexicon.unspaced:
                tight = has_unspaced(question[-1] + text[0]) or not (question[-1] + text[0]).isalnum()
            else:
                leads_on = no_space_after[last] and last not in closing and not question[-1].isalnum()
                tight = leads_on or (no_space_before[index] and not text.isalnum())
            question += "" if tight else " "
        if text[:1].islower() and not any(map(str.isalnum, question)):
            text = text[0].upper() + text[1:]
        tokens.append(Token(text, len(question), log_probabilities[index], span))
        question += text
        last = index if text else last
    return Question(question, sum(log_probabilities), tuple(tokens))
