"""The signs that a question is sound, and the score that they add up to."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from qgen.features.lexicon import Lexicon, look_up
from qgen.features.windows import Window
from qgen.records import Question
from qgen.text.atoms import Shape

_FAR = 12  # Pieces.


def question_signs(question: Question, keys: np.ndarray, window: Window, lexicon: Lexicon) -> dict[str, float]:
    """The model's confidence, and how closely the question follows the clause around its answer."""
    pieces, (start, end) = window.passage.pieces, window.answer
    sentence = window.passage.sentence_of(window.answer)
    places = [
        int(pieces.starts.searchsorted(token.source.start)) if token.source else None for token in question.tokens
    ]
    copied = [place for place in places if place is not None]
    gaps = [max(start - place, place - end + 1, 1) for place in copied if sentence.start <= place < sentence.end]
    lead = pieces[sentence.start : start]
    words_before = np.flatnonzero((lead.shapes <= Shape.CASELESS) & ~look_up(lexicon.common, lead.keys))
    last_mark = np.flatnonzero(lead.shapes == Shape.PUNCTUATION).max(initial=0)
    values = [token.log_probability for token in question.tokens]
    content = ~look_up(lexicon.common, keys)
    words = [token.text for token in question.tokens]
    return _clause_signs(window, copied, lexicon) | {
        "length": math.log(len(values)),
        "made_up": sum(place is None for place, word in zip(places, content, strict=True) if word),
        "names": min(sum(word[:1].isupper() for word in words[1:]), 2),
        "has_number": any(word[:1].isdigit() for word in words),
        "has_marks": sum(not word.isalnum() for word in words) > 1,
        "answer_rarity": _rarity(pieces.keys[start:end], lexicon),
        "question_rarity": _rarity(keys, lexicon),
        "answer_is_number": (pieces.shapes[start:end] == Shape.NUMBER).any(),
        "answer_is_plain": end - start <= 2 and look_up(lexicon.lower, pieces.keys[start:end]).all(),
        "confidence": question.log_probability / (len(values) + 1),
        "log_probability": question.log_probability,
        "weakest_after_opening": max(min(values[2:], default=-6), -6),
        "content": min(int(content.sum()), 6),
        "opens_with_copy": places[0] is not None or places[1:2] == [sentence.start + 1],
        "asks_for_subject": not (words_before >= last_mark).any() and bool(copied) and end <= copied[0] <= end + 2,
        "left_out_before": math.log1p(len(set((words_before + sentence.start).tolist()).difference(copied))),
        "distance": math.log(min([_FAR, *gaps])),
        "answer_length": math.log(end - start),
        "answer_is_name": pieces.shapes[end - 1] in (Shape.TITLE, Shape.UPPER),
        "sentence_length": math.log(sentence.end - sentence.start),
    }


def _rarity(keys: np.ndarray, lexicon: Lexicon) -> float:
    """Of the rarest piece. A vocabulary lists its pieces from the most frequent down."""
    return math.log1p(min(int(keys.max()), len(lexicon.common)))


def _clause_signs(window: Window, copied: list[int], lexicon: Lexicon) -> dict[str, float]:
    """A sound question and its answer tend to cover one clause, with no hole in it and nothing cut off its ends."""
    pieces, (start, end) = window.passage.pieces, window.answer
    sentence = window.passage.sentence_of(window.answer)
    used = {*range(start, end), *(place for place in copied if sentence.start <= place < sentence.end)}
    first, last = min(used), max(used)
    common = look_up(lexicon.common, pieces.keys[slice(*sentence)])

    def is_word(place: int) -> bool:
        return sentence.start <= place < sentence.end and pieces.shapes[place] <= Shape.CASELESS

    def is_left_out(place: int) -> bool:
        return is_word(place) and place not in used and not common[place - sentence.start]

    shapes = pieces.shapes[slice(*sentence)]
    return {
        "holes": math.log1p(sum(map(is_left_out, range(first, last)))),
        "starts_clause": not is_word(first - 1) or (not is_word(first - 2) and not is_left_out(first - 1)),
        "ends_clause": not is_word(last + 1),
        "answer_cut": is_left_out(start - 1) or is_left_out(end) or (is_word(end) and is_left_out(end + 1)),
        "answer_ends_clause": not is_word(end),
        "borrowed": any(not sentence.start <= place < sentence.end for place in copied),
        "quoted": (shapes == Shape.QUOTE).any(),
        "opens_paragraph": sentence.start == 0,
    }


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(files("qgen").joinpath("assets/score.json").read_bytes())


def score_of(signs: Mapping[str, float]) -> float:
    """A logistic model, from scripts/fit_score.py. A sign that is not known counts as typical."""
    weights, means = _weights()["weights"], _weights()["means"]
    total = sum(weights[name] * (signs.get(name, mean) - mean) for name, mean in means.items())
    return (1 + math.tanh((total + weights["intercept"]) / 2)) / 2  # The logistic function, which cannot overflow.
