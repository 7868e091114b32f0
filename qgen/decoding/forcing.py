"""How likely the model finds questions that it is given, by teacher forcing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from qgen.bundle import Bundle
from qgen.config import Style
from qgen.devices import Compute
from qgen.features.batches import source_batch, target_batch
from qgen.features.windows import Window
from qgen.text.pieces import UNKNOWN

_BATCH = 32


@dataclass(frozen=True, slots=True)
class Fit:
    log_probability: float
    tokens: int  # With the end token.
    guessed: int  # How many of them were the model's first choice.


def fit_questions(
    windows: Sequence[Window], questions: Sequence[np.ndarray], bundle: Bundle, compute: Compute, style: Style
) -> list[Fit]:
    """Score each question's keys against its window."""
    network, device = bundle.network, compute.device
    order = sorted(range(len(windows)), key=lambda index: len(windows[index]))
    fits: dict[int, Fit] = {}
    for start in range(0, len(order), _BATCH):
        members = order[start : start + _BATCH]
        source = source_batch([windows[index] for index in members], bundle.lexicon, network.copy != "none")
        target = target_batch([questions[index] for index in members], source, bundle.lexicon, [style] * len(members))
        source, target = source.to(device), target.to(device)
        with torch.inference_mode(), compute.autocast():
            scores = network.teacher_forced(source, target, *network.encode(source, target.style))
        guessed = (scores.argmax(1) == target.slots) & (target.slots != UNKNOWN)
        columns = torch.stack([scores.gather(1, target.slots[:, None])[:, 0], torch.ones_like(guessed), guessed], 1)
        sums = columns.new_zeros(len(members), 3).index_add_(0, target.rows // target.previous.size(1), columns)
        for index, (total, tokens, right) in zip(members, sums.tolist(), strict=True):
            fits[index] = Fit(total, int(tokens), int(right))
    return [fits[index] for index in range(len(windows))]
