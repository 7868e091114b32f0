"""The maxout pointer: one distribution over what can be generated and what can be copied."""

import importlib
from functools import cache
from importlib.util import find_spec
from types import ModuleType

import torch
from torch import Tensor
from torch.nn.functional import pad, softplus

from qgen.model.layers import MASKED


@cache
def _torch_scatter() -> ModuleType | None:
    return importlib.import_module("torch_scatter") if find_spec("torch_scatter") else None


def scatter_max(scores: Tensor, groups: Tensor) -> Tensor:
    """Each group's best score, at the group's number; 0 where a number names no group. (R, C) -> (R, C)"""
    if library := _torch_scatter():
        return library.scatter_max(scores, groups, dim=1, dim_size=scores.size(1))[0]
    return torch.zeros_like(scores).scatter_reduce(1, groups, scores, "amax", include_self=False)


def copy_scores(pointer: Tensor, first: Tensor, mode: str) -> Tensor:
    """Score each distinct piece from all its positions, and put that at its first one. (R, C) -> (R, C)"""
    # The maximum, since a sum favours whichever pieces the passage repeats.
    best = scatter_max(pointer, first)
    if mode == "sum":
        best = best.detach()
        shares = torch.zeros_like(pointer).scatter_add(1, first, (pointer - best.gather(1, first)).exp())
        return best + shares.clamp(min=1e-9).log()
    return best


def extended_log_probabilities(vocabulary: Tensor, pointer: Tensor, first: Tensor, slots: Tensor, mode: str) -> Tensor:
    """One softmax over vocabulary scores (R, V) and copy scores, a piece's two probabilities added: (R, X)."""
    vocabulary, size = vocabulary.float(), vocabulary.size(1)
    if mode == "none":
        return pad(vocabulary, (0, pointer.size(1)), value=MASKED).log_softmax(1)
    copied = copy_scores(pointer.float(), first, mode)
    leads = first == torch.arange(pointer.size(1), device=pointer.device)
    listed = leads & (slots < size)
    homes = slots * listed
    scores = torch.cat([vocabulary, torch.where(leads ^ listed, copied, MASKED)], 1)
    # Adding softplus(copied - generated) gives their logaddexp, without another copy of the whole vocabulary.
    return scores.scatter_add_(1, homes, softplus(copied - vocabulary.gather(1, homes)) * listed).log_softmax(1)
