"""Rules on what may come next. Their tensors have a row for each example that search began with."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from qgen.search.beam import BANNED, Beams


@dataclass(frozen=True)
class Never:
    token: int

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        scores.select(2, self.token).fill_(-torch.inf)


@dataclass(frozen=True)
class Forbidden:
    tokens: Tensor  # (N,)
    where: Tensor  # (B, N) whether each is forbidden to each example

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        shape = (*scores.shape[:2], -1)
        scores.scatter_add_(2, self.tokens.expand(shape), (self.where[beams.examples, None] * BANNED).expand(shape))


@dataclass(frozen=True)
class MinLength:
    length: int
    end: int

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        if beams.tokens.size(2) < self.length:
            scores[..., self.end] = -torch.inf


@dataclass(frozen=True)
class NoRepeatedNgram:
    size: int

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        length = beams.tokens.size(2)
        if length >= self.size:
            ngrams = beams.tokens.unfold(2, self.size, 1)
            repeats = (ngrams[..., :-1] == beams.tokens[:, :, None, length - self.size + 1 :]).all(-1)
            scores.scatter_add_(2, ngrams[..., -1], repeats * BANNED)


@dataclass(frozen=True)
class RepeatPenalty:
    costs: Tensor  # (B, X) what writing each token again costs

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        scores.scatter_add_(2, beams.tokens, -self.costs[beams.examples[:, None, None], beams.tokens])


@dataclass(frozen=True)
class NoPhrase:
    """Never complete an example's phrase, such as its answer."""

    phrases: Tensor  # (B, L), padded on the left with -1

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        phrases = self.phrases[beams.examples, None]
        lead = phrases[..., :-1]
        recent = pad(beams.tokens, (lead.size(2), 0), value=-1)[..., beams.tokens.size(2) :]
        completes = ((recent == lead) | (lead < 0)).all(2, keepdim=True)
        scores.scatter_add_(2, phrases[..., -1:].expand_as(completes), completes * BANNED)


class WholeWords:
    """A word of several pieces is copied whole or not at all. The first `size` tokens are words already.

    `slots` are (B, S) or, with a piece that can stand in for each and end its word, (B, 2 * S).
    """

    def __init__(self, slots: Tensor, glued: Tensor, size: int) -> None:
        slots = slots.view(len(slots), 1, -1, glued.size(1))  # (B, 1, 1 or 2, S)
        ends = torch.ones_like(slots, dtype=torch.bool)
        ends[:, 0, 0] = ~pad(glued, (-1, 1))
        homes = (slots - size).clamp(min=0).flatten(2)
        self.whole: tuple[Tensor, ...] = (slots, ~glued[:, None, None], ends, slots >= size, homes)
        self.live: tuple[Tensor, ...] = self.whole
        self.size = size
        self.onward = torch.zeros_like(glued)  # (B * K, S) where the word being written could go on

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        batch, beam, length = beams.tokens.shape
        if batch != len(self.live[0]):
            self.live = tuple(part.index_select(0, beams.examples) for part in self.whole)
        slots, starts, ends, copied, homes = self.live
        onward = self.onward.index_select(0, beams.parents).view(batch, beam, 1, -1)
        if length:
            last = beams.tokens[..., -1:, None]
            places = (slots == last) & (onward | starts)
            complete = (last < self.size) | (places & ends).any((2, 3), keepdim=True)
            onward = pad(places[:, :, :1], (1, -1))
        else:
            complete = onward.new_ones(batch, beam, 1, 1)
        self.onward = onward.view(batch * beam, -1)
        allowed = (torch.where(starts, complete, onward) & copied).flatten(2).to(scores.dtype)
        votes = torch.zeros_like(allowed).scatter_add_(2, homes.expand_as(allowed), allowed)
        generated, pointed = scores.tensor_split([self.size], 2)
        pointed.add_(votes == 0, alpha=BANNED)
        generated.add_(~complete[..., 0] * BANNED)
