"""Training examples in pieces, and the batches that each step takes from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from qgen.bundle import Bundle
from qgen.config import Style
from qgen.distributed import Team
from qgen.features.batches import LONGEST_QUESTION, Source, Target, Tensors, source_batch, style_of, target_batch
from qgen.features.stretches import StretchBatch, stretch_around, stretch_batch
from qgen.features.windows import SIZE_STEP, Window
from qgen.records import Example, Span
from qgen.training.syntax import Syntax, Treebank

_POOL = 100  # Batches that are sorted by length together.
_PICKER_SHARE = 12  # The picker trains on the passage of one example in this many.
_UNTOLD = 0.25  # How often each part of a question's style is kept from the model.


@dataclass(frozen=True)
class Batch:
    """A part of one process's share of a step. The weights turn its summed losses into parts of the step's means."""

    source: Source
    target: Target
    question_weight: float
    syntax: Syntax | None = None
    syntax_weight: float = 0.0
    stretches: StretchBatch | None = None  # Only the last part has the picker's.
    picker_weight: float = 0.0

    def to(self, device: torch.device) -> "Batch":
        parts: dict[str, Any] = {name: one.to(device) for name, one in vars(self).items() if isinstance(one, Tensors)}
        return replace(self, **parts)


class Dataset:
    """Which examples a step takes depends on the seed and the step alone, so a resumed run takes the same."""

    def __init__(
        self, examples: Sequence[Example], windows: Sequence[Window], bundle: Bundle, treebank: Treebank | None = None
    ) -> None:
        self.windows, self.lexicon, self.treebank = windows, bundle.lexicon, treebank
        self.questions = [bundle.tokenizer.encode(one.question or "").keys[:LONGEST_QUESTION] for one in examples]
        self.taught = np.array([example.taught for example in examples])
        self.copies = bundle.settings.model.copy != "none"
        self.most_positions = bundle.settings.train.most_positions
        self.seed = bundle.settings.train.seed
        self.batch_size = min(bundle.settings.train.batch_size, len(windows))
        self.steps_per_epoch = -(-len(windows) // self.batch_size)
        self.answers: dict[int, list[tuple[Span, bool]]] = defaultdict(list)
        for window, example in zip(windows, examples, strict=True):
            self.answers[id(window.passage)].append((window.answer, example.taught))
        lengths = np.array([len(question) + 1 for question in self.questions])
        # The usual length and not each batch's own, or the tokens of a batch of short questions would weigh more.
        self.divisor = self.batch_size * (float(lengths.mean()) if bundle.settings.train.loss_per == "token" else 1)
        # A window's words together count `parse_weight` times as much as a question's tokens together.
        self.syntax_weight = bundle.settings.train.parse_weight * float(lengths.sum()) / sum(map(len, windows))
        self._sort_keys = np.array([-(-len(window) // SIZE_STEP) for window in windows]) * 1000 + lengths
        self._epoch = -1
        self._batches: list[np.ndarray] = []

    def members(self, step: int) -> np.ndarray:
        """The examples of a step, counted from 0, over all processes."""
        epoch, place = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            random = np.random.default_rng([self.seed, epoch])
            order = random.permutation(len(self.windows))
            pools = np.arange(len(order)) // (_POOL * self.batch_size)
            order = order[np.lexsort((self._sort_keys[order], pools))]
            batches = np.split(order, range(self.batch_size, len(order), self.batch_size))
            self._epoch, self._batches = epoch, [batches[index] for index in random.permutation(len(batches))]
        return self._batches[place]

    def batches(self, step: int, team: Team) -> list[Batch]:
        """This process's share of a step, in parts that are small enough to keep memory low."""
        members = self.members(step)
        told = np.random.default_rng([self.seed, step, 1]).random((len(members), len(Style._fields))) >= _UNTOLD
        mine, has_questions = _share(np.arange(len(members)), team)
        positions = len(mine) * max(len(self.windows[index]) for index in members[mine])
        batches = []
        for places in np.array_split(mine, min(-(-positions // self.most_positions), len(mine))):
            windows = [self.windows[index] for index in members[places]]
            questions = [self.questions[index] for index in members[places]]
            styles = np.array([style_of(*pair, self.lexicon) for pair in zip(questions, windows, strict=True)])
            styles = np.where(self.taught[members[places], None], Style(teacher=1), styles * told[places])
            source = source_batch(windows, self.lexicon, self.copies)
            target = target_batch(questions, source, self.lexicon, styles)
            syntax, weight = self.treebank.batch(windows) if self.treebank else None, has_questions / self.divisor
            batches.append(Batch(source, target, weight, syntax, weight * self.syntax_weight))

        picking = members[::_PICKER_SHARE]
        mine, has_stretches = _share(picking, team)
        around = [self.windows[index] for index in mine]
        stretches = stretch_batch(list(map(stretch_around, around)), [self.answers[id(one.passage)] for one in around])
        weight = has_stretches / (20 * len(picking))  # A stretch's summed loss is about 20.
        return [*batches[:-1], replace(batches[-1], stretches=stretches, picker_weight=weight)]


def _share(items: np.ndarray, team: Team) -> tuple[np.ndarray, bool]:
    """This process's items. One that gets none must still step with the rest, so it takes one at no weight."""
    mine = items[team.rank :: team.size]
    return (mine, True) if len(mine) else (items[:1], False)
