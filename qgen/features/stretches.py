"""Passages to the stretches and candidate spans that the answer picker reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from qgen.features.batches import PADDING, Tensors, spacing, stack
from qgen.features.windows import EncodedPassage, Window
from qgen.records import Span
from qgen.text.atoms import Shape
from qgen.text.spans import LONGEST_SPAN, candidate_spans

STRETCH = 192  # Pieces.
PICKER_FEATURE_SIZES = (len(Shape), 3, 2, 2)  # Shape, spacing, opens a sentence, in the first sentence.


@dataclass(frozen=True, slots=True)
class Stretch:
    passage: EncodedPassage
    extent: Span  # In pieces.


@dataclass(frozen=True)
class StretchBatch(Tensors):
    keys: Tensor  # (B, S)
    features: Tensor  # (B, S, features)
    candidates: Tensor  # (B, S, L) whether the l + 1 pieces from s on could be an answer
    chosen: Tensor  # (B, S, L, 2) 1 where a person, and where the teacher, asked about them


def cut_stretches(passage: EncodedPassage) -> Iterator[Stretch]:
    """Cover a passage, cutting between sentences wherever one is short enough."""
    start, total = 0, len(passage.pieces)
    while start < total:
        end = min(start + STRETCH, total)
        if end < total:
            opening = passage.sentence_of(Span(end, end + 1)).start
            if opening > start:
                end = opening
            while end > start + 1 and passage.pieces.glued[end]:
                end -= 1
        yield Stretch(passage, Span(start, end))
        start = end


def stretch_around(window: Window) -> Stretch:
    """The stretch in which a window's answer starts."""
    return next(one for one in cut_stretches(window.passage) if window.answer.start < one.extent.end)


def stretch_batch(stretches: Sequence[Stretch], answers: Sequence[Sequence[tuple[Span, bool]]] = ()) -> StretchBatch:
    """`answers` are those of each stretch's passage, in pieces, each with whether it is the teacher's."""
    pieces = [one.passage.pieces[slice(*one.extent)] for one in stretches]
    numbers = [one.passage.sentences[slice(*one.extent)] for one in stretches]
    sentences = stack(numbers)
    features = (
        stack([one.shapes for one in pieces]),
        spacing(*(stack([getattr(one, name) for one in pieces]) for name in ("starts", "ends", "glued"))),
        np.diff(sentences, prepend=-1) != 0,
        sentences == 0,
    )
    candidates = stack(list(map(candidate_spans, pieces, numbers)))
    chosen = np.zeros((*candidates.shape, 2), np.float32)
    for row, (stretch, spans) in enumerate(zip(stretches, answers, strict=False)):
        for (start, end), taught in spans:
            if stretch.extent.start <= start < stretch.extent.end and end - start <= LONGEST_SPAN:
                chosen[row, start - stretch.extent.start, end - start - 1, int(taught)] = 1
    keys = stack([one.keys for one in pieces], PADDING)
    return StretchBatch(*map(torch.from_numpy, (keys, np.stack(features, 2), candidates, chosen)))
