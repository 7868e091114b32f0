"""The weights being trained, their moving average, and one step of descent."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from qgen.bundle import Bundle
from qgen.devices import Compute
from qgen.distributed import Team
from qgen.training.dataset import Batch
from qgen.training.objective import Objective
from qgen.training.optimizers import make_optimizers
from qgen.training.syntax import Parser


class Learner:
    def __init__(self, bundle: Bundle, compute: Compute, team: Team, parser: Parser | None = None) -> None:
        self.bundle, self.compute, self.team = bundle, compute, team
        self.settings = settings = bundle.settings.train
        self.network = network = bundle.network.to(compute.device)
        if bundle.settings.data.vectors and bundle.settings.model.freeze_vectors:
            network.embedding.requires_grad_(False)
        network.set_dropout(settings.dropout, settings.piece_dropout)
        self.average = copy.deepcopy(network) if settings.averaging else network
        self.parser = parser.to(compute.device) if parser else None
        self.objective: nn.Module = Objective(network, settings.label_smoothing, self.parser)
        self.optimizers = make_optimizers(self.objective.parameters(), network.embedding.weight, settings)
        if team.size > 1:
            self.objective = DistributedDataParallel(
                self.objective, broadcast_buffers=False, find_unused_parameters=network.copy == "none"
            )

    def step(self, batches: Sequence[Batch], number: int, rate: float, sampling: float) -> Tensor:
        """Descend once, and return the summed loss without waiting for the device."""
        self.network.train()
        losses = []
        for batch in batches:
            waits = isinstance(self.objective, DistributedDataParallel) and batch is not batches[-1]
            with self.objective.no_sync() if waits else nullcontext():  # type: ignore[operator]
                with self.compute.autocast():
                    loss, plain = self.objective(batch.to(self.compute.device), sampling)
                (loss * self.team.size).backward()  # The processes' gradients are averaged, and their sum is wanted.
            losses.append(plain)
        picker = set(self.network.picker.parameters())
        for part in (self.network.picker.parameters(), (w for w in self.objective.parameters() if w not in picker)):
            nn.utils.clip_grad_norm_(part, self.settings.clip, foreach=True)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        if self.settings.averaging:
            # Early on it forgets faster, or a short run would end near its first weights.
            share = max(1 - self.settings.averaging, 9 / (number + 9))
            for mean, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
                if weight.requires_grad:
                    mean.detach().lerp_(weight.detach(), share)
        return torch.stack(losses).sum()

    def model(self) -> Bundle:
        """The model to validate and to use."""
        return replace(self.bundle, network=self.average.eval())

    def is_finite(self) -> bool:
        return all(weight.detach().sum().isfinite() for weight in self.network.parameters())

    def state(self) -> dict[str, Any]:
        """What resuming needs besides the bundle."""
        return {
            "average": self.average.state_dict() if self.settings.averaging else None,
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "parser": self.parser.state_dict() if self.parser else None,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        if self.settings.averaging:
            self.average.load_state_dict(state["average"])
        if self.parser:
            self.parser.load_state_dict(state["parser"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
