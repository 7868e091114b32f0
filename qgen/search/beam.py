"""Beam search, batched over examples, that knows no model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

BANNED = -1e4  # Finite, so that an example whose every path breaks a rule still gets a hypothesis.
_IMPOSSIBLE = -1e8
_BLOCK, _FEW = 128, 100_000  # Scores.


@dataclass(frozen=True)
class Beams:
    """The hypotheses being extended. At the first step K is 1; later, finished examples drop out of B."""

    tokens: Tensor  # (B, K, T)
    examples: Tensor  # (B,) each row's place in the batch that search began with
    parents: Tensor  # (B * K,) the row of the last step's B * K that each hypothesis grew from


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # Without the end token.
    log_probabilities: list[float]  # With it.
    score: float  # Their sum, less what the rules took.

    @property
    def lawful(self) -> bool:
        return self.score > BANNED / 2

    def normalised(self, exponent: float) -> float:
        return self.score / len(self.log_probabilities) ** exponent


StepFunction = Callable[[Beams], Tensor]  # Gives log-probabilities of the next token: (B, K, X).
Rule = Callable[[Beams, Tensor], None]  # Lowers, in place, the scores (B, K, X) of what should not come next.


def _top(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` of each row, which is slow, over only the blocks with the best maxima, which are quick to find."""
    size = scores.size(1)
    if size <= count * _BLOCK or scores.numel() < _FEW:
        return scores.topk(count)
    whole, positions = size - size % _BLOCK, torch.arange(size, device=scores.device)
    blocks = scores[:, :whole].unflatten(1, (-1, _BLOCK)).amax(2).topk(count).indices
    inside = positions[:whole].view(-1, _BLOCK)[blocks].flatten(1)
    places = torch.cat([inside, positions[whole:].expand(len(scores), -1)], 1)
    best, chosen = scores.gather(1, places).topk(count)
    return best, places.gather(1, chosen)


def beam_search(
    step: StepFunction, rules: Sequence[Rule], examples: Tensor, width: int, max_length: int, end: int
) -> list[list[Hypothesis]]:
    """The finished hypotheses of each of `examples`, which are 0 to B - 1, in the order that they ended.

    An example is done once `width` have ended within the rules and no live one has a better mean score than the
    best of them. Length normalisation is left to the caller, so that one search serves for trying every strength.
    """
    count, order = len(examples), examples[:, None]
    beams = Beams(examples.new_zeros(count, 1, 0), examples, examples)
    history = torch.zeros(count, 1, 0, device=examples.device)
    totals = history.new_zeros(count, 1)
    finished: list[list[Hypothesis]] = [[] for _ in range(count)]
    best = [-math.inf] * count
    live = list(range(count))
    for length in range(1, max_length + 2):
        log_probabilities = step(beams)
        _, parents_each, size = log_probabilities.shape
        scores = log_probabilities + totals[..., None]
        for rule in rules:
            rule(beams, scores)
        ended = scores[..., end].clone()
        scores[..., end] = -math.inf
        totals, choices = _top(scores.flatten(1), min(width, parents_each * size))

        # A hypothesis ends only where that is as good as the worst way on.
        ends = ((ended >= totals[:, -1:]) | (length > max_length)) & (ended > _IMPOSSIBLE)
        rows, columns = ends.nonzero(as_tuple=True)
        if len(rows):
            steps = torch.cat([history[rows, columns], log_probabilities[rows, columns, end, None]], 1)
            found = (rows, beams.tokens[rows, columns], steps, ended[rows, columns])
            for row, tokens, values, score in zip(*(part.tolist() for part in found), strict=True):
                finished[live[row]].append(Hypothesis(tokens, values, score))
                best[live[row]] = max(best[live[row]], score / length)
        going = [
            row
            for row, (example, leader) in enumerate(zip(live, totals[:, 0].tolist(), strict=True))
            if (leader > _IMPOSSIBLE and not finished[example])
            or leader / length > best[example]
            or (leader > BANNED / 2 and sum(one.lawful for one in finished[example]) < width)
        ]
        if not going or length > max_length:
            break

        parents, tokens = order[: len(live)] * parents_each + choices // size, choices % size
        examples = beams.examples
        if len(going) < len(live):
            kept, live = examples.new_tensor(going), [live[row] for row in going]
            totals, parents, tokens, examples = totals[kept], parents[kept], tokens[kept], examples[kept]
        values = log_probabilities.flatten(0, 1)[parents, tokens]
        history = torch.cat([history.flatten(0, 1)[parents], values[..., None]], 2)
        written = torch.cat([beams.tokens.flatten(0, 1)[parents], tokens[..., None]], 2)
        beams = Beams(written, examples, parents.flatten())
    return finished
