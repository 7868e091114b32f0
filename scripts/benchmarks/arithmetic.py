"""How much arithmetic a job's weights need, which with the machine's GFLOPS gives the job's limit."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest.mock import patch

from torch import nn

from qgen.model.network import Network


def gigaflop(network: Network, action: Callable[[], object]) -> float:
    """Two operations for each weight of a matrix and each row that `action` multiplies by it."""
    counts: list[int] = []

    def count(layers: list[nn.Module], module: nn.Module, inputs: tuple[Any, ...]) -> None:
        weights = sum(weight.numel() for layer in layers for weight in layer.parameters() if weight.ndim == 2)
        counts.append(2 * weights * inputs[0].shape[:-1].numel())

    # Search steps the decoder's LSTMs without calling them, so they are counted at the decoder.
    stepped: list[nn.Module] = [network.decoder.lower, network.decoder.upper]
    layers = [one for one in network.modules() if isinstance(one, nn.Linear | nn.LSTM) and one not in stepped]
    layers.remove(network.vocabulary)  # A large one is used in slices, and not called either.
    scoring = network.log_probabilities

    def counted(*inputs: Any) -> Any:
        count([network.vocabulary], network, inputs)
        return scoring(*inputs)

    with ExitStack() as hooks:
        hooks.enter_context(network.decoder.register_forward_pre_hook(partial(count, stepped)))
        hooks.enter_context(patch.object(network, "log_probabilities", counted))
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(partial(count, [layer])))
        action()
    return sum(counts) / 1e9
