"""What training minimises: the questions' cross-entropy, the picker's and any parser's."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from qgen.model.layers import MASKED
from qgen.model.network import Network
from qgen.training.dataset import Batch
from qgen.training.syntax import Parser


def smoothed_loss(log_probabilities: Tensor, slots: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    """The summed loss of rows (R, X), with label smoothing and without."""
    plain = -log_probabilities.gather(1, slots[:, None]).sum()
    if not smoothing:
        return plain, plain
    real = (log_probabilities > MASKED / 2).to(log_probabilities.dtype)  # Not the slots this example leaves unused.
    uniform = -((log_probabilities * real).sum(1) / real.sum(1)).sum()
    return torch.lerp(plain, uniform, smoothing), plain


class Objective(nn.Module):
    """A module, so that DistributedDataParallel can wrap the whole of a step's forward pass."""

    def __init__(self, network: Network, smoothing: float, parser: Parser | None = None) -> None:
        super().__init__()
        self.network, self.smoothing, self.parser = network, smoothing, parser

    def forward(self, batch: Batch, sampling: float) -> tuple[Tensor, Tensor]:
        """The loss to descend, and the questions' plain one. `sampling` is the share of inputs it writes itself."""
        network, source, target = self.network, batch.source, batch.target
        memory, state = network.encode(source, target.style)
        if sampling:
            with torch.no_grad():
                guesses = network.teacher_forced(source, target, memory, state).argmax(1)
            keys = network.extended_keys(source)[target.rows // target.previous.size(1), guesses]
            written = target.previous.flatten().scatter(0, target.rows, keys).view_as(target.previous)
            swap = torch.rand(written.shape, device=written.device) < sampling
            swap[:, 0] = False
            target = replace(target, previous=torch.where(swap, written.roll(1, 1), target.previous))
            torch.clear_autocast_cache()  # It holds casts of the weights that carry no gradient.
        log_probabilities = network.teacher_forced(source, target, memory, state)
        smoothed, plain = smoothed_loss(log_probabilities, target.slots, self.smoothing)
        loss = smoothed * batch.question_weight
        if self.parser:
            loss = loss + self.parser(memory, batch.syntax) * batch.syntax_weight
        if stretches := batch.stretches:
            log_odds = network.pick(stretches)
            chosen = stretches.chosen[..., : log_odds.size(-1)] * stretches.candidates[..., None]
            read = chosen.amax((1, 2), keepdim=True)  # An asker with no answer here may never have seen the passage.
            picking = binary_cross_entropy_with_logits(log_odds, chosen, read, reduction="sum")
            loss = loss + picking * batch.picker_weight
        return loss, plain.detach()
