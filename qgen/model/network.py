"""The whole network. Training and search both score through `decode` and `log_probabilities`."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from qgen.config import ModelSettings
from qgen.features.batches import Source, Target
from qgen.features.stretches import StretchBatch
from qgen.model.copying import extended_log_probabilities
from qgen.model.decoders import CompactDecoder, Memory, PaperDecoder, State, Step
from qgen.model.encoder import Encoder
from qgen.model.layers import Dropout
from qgen.model.picker import Picker
from qgen.text.pieces import UNKNOWN

_SLICE = 2048  # Words. A CPU scores a large vocabulary half as fast again in slices that fit its cache.


class Network(nn.Module):
    shortlist: Tensor

    def __init__(self, settings: ModelSettings, vectors: Tensor, shortlist: Tensor) -> None:
        """`vectors` become the embedding table."""
        super().__init__()
        self.copy = settings.copy
        self.piece_dropout = 0.0
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=False)
        self.encoder = Encoder(settings)
        self.decoder = (CompactDecoder if settings.architecture == "compact" else PaperDecoder)(settings)
        self.vocabulary = nn.Linear(settings.width, len(shortlist))
        self.picker = Picker(settings)
        self.register_buffer("shortlist", shortlist, persistent=False)

    def set_dropout(self, rate: float, piece_rate: float) -> None:
        self.piece_dropout = piece_rate
        for module in self.modules():
            if isinstance(module, Dropout):
                module.rate = rate

    def lay_out_for_search(self) -> None:
        """Store each step's matrices by column. A CPU multiplies a few rows by them up to a third faster."""
        for weight in (*self.decoder.parameters(), self.vocabulary.weight):
            if weight.ndim == 2 and len(weight) <= 2 * _SLICE:
                weight.data = weight.data.T.contiguous().T

    def embed(self, keys: Tensor) -> Tensor:
        """A piece outside the vocabulary, copied or read, is the unknown token."""
        known = (keys >= 0) & (keys < self.embedding.num_embeddings)
        if self.training and self.piece_dropout:
            known &= torch.rand(keys.shape, device=keys.device) >= self.piece_dropout
        return self.embedding(torch.where(known, keys, UNKNOWN))

    def encode(self, source: Source, style: Tensor) -> tuple[Memory, State]:
        states, summary = self.encoder(self.embed(source.keys.T), source)
        return self.decoder.begin(states, summary, source, style)

    def decode(self, previous: Tensor, memory: Memory, state: State) -> Step:
        """Feed keys (B, K, T)."""
        return self.decoder(self.embed(previous.flatten(1)), previous, memory, state)

    def log_probabilities(self, hidden: Tensor, pointer: Tensor, source: Source, examples: Tensor) -> Tensor:
        """(R, X) for rows of a step, each of which belongs to one of `source`'s `examples` (R,)."""
        first, slots = source.first.index_select(0, examples), source.slots.index_select(0, examples)
        return extended_log_probabilities(self._vocabulary_scores(hidden), pointer, first, slots, self.copy)

    def _vocabulary_scores(self, hidden: Tensor) -> Tensor:
        if len(self.shortlist) <= 2 * _SLICE or hidden.is_cuda:
            return self.vocabulary(hidden)
        slices = zip(self.vocabulary.weight.split(_SLICE), self.vocabulary.bias.split(_SLICE), strict=True)
        return torch.cat([linear(hidden, weight, bias) for weight, bias in slices], 1)

    def teacher_forced(self, source: Source, target: Target, memory: Memory, state: State) -> Tensor:
        """(R, X) at each real step of the target."""
        step = self.decode(target.previous[:, None], memory, state)
        hidden, pointer = (part.flatten(0, 1).index_select(0, target.rows) for part in (step.hidden, step.pointer))
        return self.log_probabilities(hidden, pointer, source, target.rows // target.previous.size(1))

    def extended_keys(self, source: Source) -> Tensor:
        """(B, X): the key that each extended id stands for."""
        return torch.cat([self.shortlist.expand(len(source.copyable), -1), source.copyable], 1)

    def pick(self, batch: StretchBatch) -> Tensor:
        """(B, S, L, askers) log-odds. The picker reads the embeddings and leaves their training to the questions."""
        return self.picker(self.embed(batch.keys.T).detach(), batch)
