"""The answer picker: how likely each span is to be asked about, by a person and by any teacher."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from qgen.config import ModelSettings
from qgen.features.batches import PADDING
from qgen.features.stretches import PICKER_FEATURE_SIZES, StretchBatch
from qgen.model.layers import MASKED, BiLSTM, Dropout, Features
from qgen.text.spans import LONGEST_SPAN

_SPAN_WIDTH = 48
_PRIOR = -5.5  # About one candidate in 250 is asked about.


class Picker(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.picker_width
        self.entry = nn.Linear(settings.embedding_width, width)
        self.features = Features(PICKER_FEATURE_SIZES, width)
        self.norm = nn.LayerNorm(width)
        self.reader = BiLSTM(width, width)
        self.edges = nn.Linear(3 * width, 3 * _SPAN_WIDTH)
        self.lengths = nn.Parameter(torch.zeros(LONGEST_SPAN, _SPAN_WIDTH))
        self.score = nn.Linear(_SPAN_WIDTH, 1 + settings.teacher)
        self.dropout = Dropout()

    def forward(self, vectors: Tensor, batch: StretchBatch) -> Tensor:
        """From time-major piece vectors (S, B, E), each span's log-odds: (B, S, L, askers)."""
        pieces = self.norm(self.entry(self.dropout(vectors)) + self.features(batch.features.transpose(0, 1)))
        states = torch.cat([pieces, self.reader(pieces, (batch.keys != PADDING).sum(1))], -1)
        start, inside, end = self.edges(self.dropout(states)).transpose(0, 1).chunk(3, -1)
        # A running sum gives what lies inside any span as the difference of its two edges.
        total = inside.float().cumsum(1) * 0.2
        ends = pad(end + total, (0, 0, 0, LONGEST_SPAN - 1)).unfold(1, LONGEST_SPAN, 1).mT  # (B, S, L, width)
        spans = ((start - total)[:, :, None] + self.lengths + ends).relu()
        return (self.score(spans).float() + _PRIOR).masked_fill(~batch.candidates[..., None], MASKED)
