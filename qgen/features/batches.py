"""Windows and questions to the tensors that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor

from qgen.config import Style
from qgen.features.forms import other_forms
from qgen.features.lexicon import Lexicon, look_up
from qgen.features.windows import Window
from qgen.text.atoms import Shape
from qgen.text.pieces import END

PADDING = -1  # The key of no piece.
LONGEST_QUESTION = 80  # Pieces. Training reads no further.

_DISTANCES = np.array([-24, -16, -11, -7, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 12, 17, 25])
# How many values each feature takes: answer tag, distance from the answer, relative sentence, shape, spacing.
FEATURE_SIZES = (3, len(_DISTANCES) + 1, 5, len(Shape), 3)
ANSWER_FEATURES = 3  # The first ones, which say where the answer is.
STYLE_LEVELS = 5


@dataclass(frozen=True)
class Tensors:
    """A record of tensors whose first dimension is the same."""

    def to(self, device: torch.device) -> Self:
        return replace(self, **{name: part.to(device, non_blocking=True) for name, part in vars(self).items()})

    def select(self, rows: Tensor) -> Self:
        return replace(self, **{name: part.index_select(0, rows) for name, part in vars(self).items()})


@dataclass(frozen=True)
class Source(Tensors):
    keys: Tensor  # (B, S)
    features: Tensor  # (B, S, features)
    answer: Tensor  # (B, S) whether the position is in the answer
    glued: Tensor  # (B, S)
    copyable: Tensor  # (B, C) the keys, and then their other forms if the model has those
    first: Tensor  # (B, C) the first position that holds the same piece
    slots: Tensor  # (B, C) the extended id: the piece's place in the shortlist, or V + first


@dataclass(frozen=True)
class Target(Tensors):
    previous: Tensor  # (B, T) the key that the decoder is fed at each step
    style: Tensor  # (B, 3)
    rows: Tensor  # (R,) the steps that are no padding, counted through B * T
    slots: Tensor  # (R,) the extended id to write at each of them


def stack(rows: Sequence[np.ndarray], padding: int = 0) -> np.ndarray:
    """Pad arrays at their ends to one length."""
    result = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), padding, rows[0].dtype)
    for padded, row in zip(result, rows, strict=True):
        padded[: len(row)] = row
    return result


def spacing(starts: np.ndarray, ends: np.ndarray, glued: np.ndarray) -> np.ndarray:
    """(B, S): 0 after a space, 1 right after the piece before, 2 inside a word."""
    touching = np.zeros(glued.shape, np.int64)
    touching[:, 1:] = starts[:, 1:] == ends[:, :-1]
    return np.where(glued, 2, touching)


def source_batch(windows: Sequence[Window], lexicon: Lexicon, copies: bool = True) -> Source:
    pieces = [window.passage.pieces[window.part] for window in windows]
    keys = stack([one.keys for one in pieces], PADDING)
    glued = stack([one.glued for one in pieces])
    bounds = np.array([window.answer for window in windows]) - [[window.extent.start] for window in windows]
    start, last = bounds[:, :1], bounds[:, 1:] - 1
    positions = np.arange(keys.shape[1])
    distance = positions - positions.clip(start, last)
    answer = distance == 0
    sentences = stack([window.passage.sentences[window.part] for window in windows])
    own = sentences.clip(np.take_along_axis(sentences, start, 1), np.take_along_axis(sentences, last, 1))
    features = (
        answer * (1 + (positions > start)),
        _DISTANCES.searchsorted(distance, "right"),
        (sentences - own).clip(-2, 2) + 2,
        stack([one.shapes for one in pieces]),
        spacing(stack([one.starts for one in pieces]), stack([one.ends for one in pieces]), glued),
    )
    copyable = np.concatenate([keys, stack([other_forms(window, lexicon.forms) for window in windows], PADDING)], 1)
    first = (copyable[:, :, None] == copyable[:, None, :]).argmax(2)
    slots = lexicon.slots(copyable)
    if copies:
        slots = np.where(slots > 0, slots, len(lexicon.shortlist) + first)
    return Source(*map(torch.from_numpy, (keys, np.stack(features, 2), answer, glued, copyable, first, slots)))


def target_batch(
    questions: Sequence[np.ndarray],
    source: Source,
    lexicon: Lexicon,
    styles: np.ndarray | Sequence[Style],
) -> Target:
    """`questions` are keys. A piece that can be neither generated nor copied is to be written as UNKNOWN."""
    keys = stack([np.concatenate(([END], question[:LONGEST_QUESTION], [END])) for question in questions], PADDING)
    wanted = keys[:, 1:]
    found = wanted[:, :, None] == source.copyable.numpy()[:, None, :]
    slots = np.where(found.any(2), np.take_along_axis(source.slots.numpy(), found.argmax(2), 1), lexicon.slots(wanted))
    rows = np.flatnonzero(wanted != PADDING)
    parts = (keys[:, :-1].copy(), np.array(styles, np.float32), rows, slots.ravel()[rows])
    return Target(*map(torch.from_numpy, parts))


def style_of(question: np.ndarray, window: Window, lexicon: Lexicon) -> Style:
    """How far a question strays from its window: its novelty and its overlap, each from 1 to 4.

    People's questions often lean on things outside the window. A model that is told when they do need not
    learn to make things up, and can then be asked for a question that stays with the text.
    """
    asked, read = question.tolist(), window.keys.tolist()
    novel = len(set(question[~look_up(lexicon.common, question)].tolist()).difference(read))
    pairs = set(pairwise(read))
    followed = {index + step for index, pair in enumerate(pairwise(asked)) if pair in pairs for step in (0, 1)}
    return Style(1 + min(novel, 3), 1 + min(5 * len(followed) // max(len(asked), 1), 3))
