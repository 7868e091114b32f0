"""The signs that a question is sound, and the score that they add up to."""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from qgen.features.lexicon import Lexicon, look_up
from qgen.features.windows import Window
from qgen.records import Question
from qgen.text.atoms import Shape

_FAR = 12  # Pieces.
_CONDITION = re.compile(r"\b(?:[Ii]f|[Uu]nless)\b")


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
    answer = window.passage.text[slice(*window.passage.characters(window.answer))]
    stated = window.passage.text[slice(*window.passage.characters(sentence))]
    for_subject = not (words_before >= last_mark).any() and bool(copied) and end <= copied[0] <= end + 2
    return {
        "length": math.log(len(values)),
        # A vocabulary lists its pieces from the most frequent down.
        "answer_rarity": math.log1p(min(int(pieces.keys[start:end].max()), len(lexicon.common))),
        # A capital that opens a sentence passes for a name.
        "who_for_first_word": words[0] == "Who" and start == sentence.start and " " not in answer,
        "confidence": question.log_probability / (len(values) + 1),
        "log_probability": question.log_probability,
        "weakest_after_opening": max(min(values[2:], default=-6), -6),
        "content": min(int(content.sum()), 6),
        "opens_with_copy": places[0] is not None or places[1:2] == [sentence.start + 1],
        "asks_for_subject": for_subject,
        "left_out_before": math.log1p(len(set((words_before + sentence.start).tolist()).difference(copied))),
        "distance": math.log(min([_FAR, *gaps])),
        "answer_length": math.log(end - start),
        "answer_is_name": pieces.shapes[end - 1] in (Shape.TITLE, Shape.UPPER),
        "specific": math.log1p(np.log1p(keys[content].clip(max=len(lexicon.common)) / 200).sum()),
        "drops_condition": bool(_CONDITION.search(stated)) and not _CONDITION.search(question.text),
        "has_colon": ":" in stated,
        "sentence_length": math.log(sentence.end - sentence.start),
    }


@cache
def _weights() -> dict[str, dict[str, dict[str, float]]]:
    return json.loads(files("qgen").joinpath("assets/score.json").read_bytes())


def score_of(signs: Mapping[str, float], as_teacher: bool) -> float:
    """A logistic model for each style, from scripts/fit_score.py. A sign that is not known counts as typical."""
    fitted = _weights()["teacher" if as_teacher else "people"]
    weights, means = fitted["weights"], fitted["means"]
    total = sum(weights[name] * (signs.get(name, mean) - mean) for name, mean in means.items())
    return (1 + math.tanh((total + weights["intercept"]) / 2)) / 2  # The logistic function, which cannot overflow.
