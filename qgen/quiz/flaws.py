"""What rules an answer or a question out, whatever its score. The word lists are English."""

import numpy as np
import regex

from qgen.features.lexicon import Lexicon, look_up
from qgen.features.windows import Window
from qgen.quiz.answers import Answer
from qgen.records import Question
from qgen.text.atoms import Shape

_WORDS = regex.compile(r"\w+")
_PERSONS = set(_WORDS.findall("he she him his her hers himself herself"))
_PLURALS = set(_WORDS.findall("they them their theirs"))
_THINGS = _PLURALS | {"it", "its"}
_PLURAL_NOUN = regex.compile(r"(?!(?:was|has|does|as|its)$)\w+[^sui]s|and|people|children|\w*men")
# These point at the page, or at whoever wrote it, wherever they stand.
_POINTERS = set(_WORDS.findall("this these those here latter we us our me my"))
_ON_THE_PAGE = regex.compile(
    r"\b(?:(?:[Aa]bove|[Bb]elow)\b(?! (?:\d|the|an?|sea|zero|freezing|\p{Lu}))"
    r"|[Ff]ig(?:ure|\.)? \d|(?:page|[Tt]able|[Ss]ection) \d"
    r"|(?:following|previous|next|same|last|other) (?:example|section|chapter|lecture|lesson|week|case|time|day|year)"
    r"|in other words|that (?:time|year|day|point)|the following\b"
    r"|such (?!as\b|that\b)|(?<!\b(?:is|are|was|were|be) )there\?|(?:years?|days?) (?:later|earlier)\?)"
)
# An answer that opens with one of these needs the sentence before.
_LEANING = _PERSONS | _THINGS | _POINTERS | set(_WORDS.findall("both such another your"))
_EMPTY = set(_WORDS.findall("i the a an that there you your one ones some any all each both other others such"))


def is_askable(answer: Answer) -> bool:
    """Whether the answer would mean anything away from its page."""
    words = [word if word == "US" else word.lower() for word in _WORDS.findall(answer.text)]
    if not words or words[0] in _LEANING or set(words) <= _LEANING | _EMPTY or _ON_THE_PAGE.search(answer.text):
        return False
    passage = answer.passage
    span = passage.covering(answer.span)
    sentence = passage.sentence_of(span)
    rest = np.r_[sentence.start : span.start, span.end : sentence.end]
    shapes = passage.pieces.shapes[rest]
    return len(rest) >= 4 and bool(((shapes <= Shape.CASELESS) & (shapes != Shape.NUMBER)).any())  # Words to ask with.


def is_flawed(question: Question, content: frozenset[int], window: Window, lexicon: Lexicon) -> bool:
    """Whether it gives its answer away, says too little, or leans on a word that only the page explains."""
    answer = window.passage.pieces[slice(*window.answer)]
    telling = answer.keys[(answer.shapes <= Shape.CASELESS) & ~look_up(lexicon.common, answer.keys)].tolist()
    text = window.passage.text[slice(*window.passage.characters(window.answer))].casefold()
    if (telling and 2 * sum(key in content for key in telling) >= len(telling)) or (
        not telling and text in question.text.casefold()
    ):
        return True
    if _ON_THE_PAGE.search(question.text):
        return True
    words = _WORDS.findall(question.text)
    if len(content) < 2 and not any(word[0].isupper() for word in words[1:]):
        return True
    named = False
    for place, word in enumerate(words):
        plain = word.lower() if place == 0 else word
        if plain in _POINTERS or (plain in _PERSONS and not named) or (plain in _THINGS and not named and place < 6):
            return True
        if plain in _PLURALS and not any(map(_PLURAL_NOUN.fullmatch, words[:place])):
            return True
        if word == "I" and not words[place - 1][0].isupper():
            return True
        named = named or (place > 0 and word[0].isupper())
    return False
