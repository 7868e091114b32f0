"""A second task for the encoder: to give each word its labels and its head in a parse.

A question says little about how its sentence is built, and a parse says it for every word. The layer that
answers is part of the training state alone, so the model is no larger or slower for it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from qgen.features.batches import Tensors, stack
from qgen.features.windows import Window
from qgen.model.decoders import Memory
from qgen.records import Parse

_NONE = -1
_ARC_WIDTH = 48
_PRIOR = -4.0  # Most labels are absent from most words.


@dataclass(frozen=True)
class Syntax(Tensors):
    parsed: Tensor  # (B, S) whether a word of the parse starts in the piece
    labels: Tensor  # (B, S, labels) 1 for each that the word has
    heads: Tensor  # (B, S) the position of its head, or -1 where that is outside the window


class Treebank:
    """The parses of the windows' passages, piece by piece."""

    def __init__(self, parses: Iterable[Parse], windows: Sequence[Window]) -> None:
        passages = {window.passage.text: window.passage for window in windows}
        sets: dict[str, int] = {}
        self._pieces: dict[str, np.ndarray] = {}  # (pieces, 2) each one's set of labels, and its head
        for parse in parses:
            if passage := passages.get(parse.context):
                places = passage.pieces.ends.searchsorted(parse.starts, "right").clip(max=len(passage.pieces) - 1)
                self._pieces[parse.context] = table = np.full((len(passage.pieces), 2), _NONE, np.int32)
                table[places, 0] = [sets.setdefault(labels, len(sets)) for labels in parse.labels]
                table[places, 1] = places[parse.heads]
        self.labels = sorted({label for labels in sets for label in labels.split()})
        self._sets = np.array([np.isin(self.labels, labels.split()) for labels in sets])

    def batch(self, windows: Sequence[Window]) -> Syntax:
        tables = [
            self._pieces[one.passage.text][one.part]
            if one.passage.text in self._pieces
            else np.full((len(one), 2), _NONE, np.int32)
            for one in windows
        ]
        sets, heads = stack(tables, _NONE).transpose(2, 0, 1)
        starts, ends = np.array([one.extent for one in windows]).T[..., None]
        heads = np.where((starts <= heads) & (heads < ends), heads - starts, _NONE)
        return Syntax(*map(torch.from_numpy, (sets != _NONE, self._sets[sets], heads)))


class Parser(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.sizes = [labels, _ARC_WIDTH, _ARC_WIDTH]
        self.layer = nn.Linear(width, sum(self.sizes))

    def forward(self, memory: Memory, syntax: Syntax) -> Tensor:
        """The loss, summed over words."""
        labels, dependents, heads = self.layer(memory.states).float().split(self.sizes, -1)
        arcs = torch.baddbmm(memory.bias, dependents, heads.mT).float()  # (B, S, S)
        labelling = binary_cross_entropy_with_logits(
            labels + _PRIOR, syntax.labels.float(), syntax.parsed[..., None].float(), reduction="sum"
        )
        return labelling + cross_entropy(
            arcs.flatten(0, 1), syntax.heads.flatten(), ignore_index=_NONE, reduction="sum"
        )
