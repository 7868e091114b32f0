"""SGD, AdamW, and SOAP: AdamW in the eigenbasis of each matrix's gradients."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim import Optimizer

from qgen.config import TrainSettings

_SECOND_MOMENT = 0.99
_REFRESH = 20  # Steps between eigendecompositions, once the first few are past.


class Soap(Optimizer):
    """SOAP (Vyas et al., 2024), rotating only the input side, which costs a few percent of a step."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, momentum: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"], group["momentum"], group["weight_decay"])

    def _update(self, weight: Tensor, gradient: Tensor, rate: float, momentum: float, decay: float) -> None:
        state = self.state[weight]
        if not state:
            basis = torch.eye(weight.size(1), device=weight.device)
            state.update(step=0, basis=basis, covariance=basis * 0)
            state.update(mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
        step = state["step"] = state["step"] + 1
        rotated = gradient @ state["basis"]
        state["mean"].lerp_(rotated, 1 - momentum)
        state["square"].mul_(_SECOND_MOMENT).addcmul_(rotated, rotated, value=1 - _SECOND_MOMENT)
        direction = torch.div(state["mean"], state["square"].sqrt().add_(1e-9), out=rotated)
        size = rate * (1 - _SECOND_MOMENT**step) ** 0.5 / (1 - momentum**step)
        weight.addmm_(direction, state["basis"].T, beta=1 - rate * decay, alpha=-size)

        if step % 2 == 0:
            state["covariance"].addmm_(gradient.T, gradient, beta=0.97, alpha=0.03)
        if step % _REFRESH == 0 or step in (2, 8):
            covariance = state["covariance"].nan_to_num(0, 0, 0)  # The loop reports a run that has diverged.
            covariance = covariance / covariance.trace().clamp(min=1e-30)
            covariance.diagonal().add_(1e-7)
            basis = torch.linalg.eigh(covariance).eigenvectors.contiguous()
            turn = state["basis"].T @ basis
            state.update(basis=basis, mean=state["mean"] @ turn, square=state["square"] @ turn.square())


def make_optimizers(parameters: Iterable[Tensor], embedding: Tensor, settings: TrainSettings) -> list[Optimizer]:
    weights = [weight for weight in parameters if weight.requires_grad]
    rate, momentum, decay = settings.learning_rate, settings.momentum, settings.weight_decay
    if settings.optimizer == "sgd":
        return [torch.optim.SGD(weights, rate, momentum, weight_decay=decay, fused=momentum > 0)]
    matrices = [weight for weight in weights if weight.ndim == 2 and weight is not embedding]
    rest = [weight for weight in weights if weight.ndim != 2 or weight is embedding]
    betas = (momentum, _SECOND_MOMENT)
    return [
        torch.optim.AdamW(rest, rate, betas, weight_decay=0, fused=True),
        Soap(matrices, rate, momentum, decay)
        if settings.optimizer == "soap"
        else torch.optim.AdamW(matrices, rate, betas, weight_decay=decay, fused=True),
    ]
