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
        scores[..., self.token] = -torch.inf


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
        self.slots, self.glued, self.size = slots.unflatten(1, (-1, glued.size(1))), glued[:, None], size
        self.ends = torch.ones_like(self.slots, dtype=torch.bool)
        self.ends[:, 0] = ~pad(glued, (-1, 1))
        self.onward = torch.zeros_like(self.glued)  # (B * K, 1, S) where the word being written could go on

    def __call__(self, beams: Beams, scores: Tensor) -> None:
        batch, beam, length = beams.tokens.shape
        slots, glued = self.slots[beams.examples, None], self.glued[beams.examples, None]  # (B, 1, 1 or 2, S)
        onward = self.onward[beams.parents].view(batch, beam, 1, -1)
        complete = onward.new_ones(batch, beam, 1, 1)
        if length:
            last = beams.tokens[..., -1:, None]
            places = (slots == last) & (onward | ~glued)
            complete = (last < self.size) | (places & self.ends[beams.examples, None]).any((2, 3), keepdim=True)
            onward = pad(places[:, :, :1], (1, -1))
        self.onward = onward.flatten(0, 1)
        allowed = (torch.where(glued, onward, complete) & (slots >= self.size)).flatten(2)
        votes = scores.new_zeros(allowed.shape)
        votes.scatter_add_(2, (slots - self.size).clamp(min=0).flatten(2).expand_as(allowed), allowed.to(scores.dtype))
        scores[..., self.size :] += (votes == 0) * BANNED
        scores[~complete[..., 0, 0], : self.size] += BANNED
