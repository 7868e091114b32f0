"""The settings that follow the training data unless they are given, so that no language needs its own."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from qgen.config import ModelSettings, Settings
from qgen.features.batches import LONGEST_QUESTION
from qgen.features.windows import cut_window, cut_windows
from qgen.records import Example
from qgen.text.pieces import Tokenizer

_SAMPLE = 3000  # Examples.
_WIDER = ((96, 48), (128, 80))  # Each a window and its surroundings.
_PARAGRAPH = 512  # Pieces.
_ENOUGH = 0.8  # Of the pairs of pieces that questions take from their paragraphs. SQuAD's first window has 0.85.


def fitted(settings: Settings, given: Collection[str], examples: Sequence[Example], tokenizer: Tokenizer) -> Settings:
    """`given` names the settings to leave alone. The paper's are all fixed."""
    if settings.model.architecture != "compact":
        return settings
    sample = examples[:: len(examples) // _SAMPLE + 1]
    questions = [tokenizer.encode(example.question or "").keys.tolist() for example in sample]
    if "search.max_length" not in given:
        # Some languages take many more pieces than English.
        longest = np.clip(np.quantile(list(map(len, questions)), 0.998), settings.search.max_length, LONGEST_QUESTION)
        settings = settings.updated({"search.max_length": int(longest)})
    if {"model.window", "model.surroundings"}.isdisjoint(given):
        settings = replace(settings, model=_wide_enough(settings.model, sample, questions, tokenizer))
    return settings


def _wide_enough(
    model: ModelSettings, examples: Sequence[Example], questions: Sequence[list[int]], tokenizer: Tokenizer
) -> ModelSettings:
    """The narrowest window, since it is the fastest, that holds most of what the questions copy."""
    passages = [window.passage for window in cut_windows(examples, tokenizer, model)]

    def copied(sizes: ModelSettings) -> int:
        windows = (cut_window(passage, one.span, sizes) for passage, one in zip(passages, examples, strict=True))
        held = (set(pairwise(window.keys.tolist())) for window in windows)
        return sum(len(pairs.intersection(pairwise(asked))) for pairs, asked in zip(held, questions, strict=True))

    wanted = _ENOUGH * copied(replace(model, window=_PARAGRAPH, surroundings=_PARAGRAPH))
    for window, surroundings in _WIDER:
        if copied(model) < wanted:
            model = replace(model, window=window, surroundings=surroundings)
    return model
