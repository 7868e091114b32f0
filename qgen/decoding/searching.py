"""Beam search with the network as its step function, under the rules that the settings ask for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from qgen.bundle import Bundle
from qgen.config import SearchSettings
from qgen.devices import Compute
from qgen.features.batches import PADDING, Source, source_batch, stack
from qgen.features.lexicon import look_up
from qgen.features.windows import Window
from qgen.model.network import Network
from qgen.search import rules
from qgen.search.beam import Beams, Hypothesis, Rule, beam_search
from qgen.text.atoms import Shape
from qgen.text.pieces import END, UNKNOWN


class NetworkStep:
    """One search's step function. It holds all the state, so that threads can share a network."""

    def __init__(self, network: Network, source: Source, style: Tensor) -> None:
        self.network, self.source = network, source
        self.whole, self.state = network.encode(source, style)
        self.memory, self.keys = self.whole, network.extended_keys(source)
        self.rows = source.keys.new_zeros(0, 0)  # (B, K) each hypothesis's example

    def __call__(self, beams: Beams) -> Tensor:
        batch, beam, length = beams.tokens.shape
        if batch != len(self.memory.keys):
            self.memory = self.whole.select(beams.examples)
        if self.rows.shape != (batch, beam):
            self.rows = beams.examples[:, None].repeat(1, beam)
        previous = self.keys[self.rows, beams.tokens[..., -1] if length else END][..., None]
        step = self.network.decode(previous, self.memory, self.state.select(beams.parents))
        self.state = step.state
        hidden, pointer = step.hidden.flatten(0, 1), step.pointer.flatten(0, 1)
        return self.network.log_probabilities(hidden, pointer, self.source, self.rows.view(-1)).view(batch, beam, -1)


def _answer_phrase(window: Window, slots: np.ndarray, common: np.ndarray) -> np.ndarray:
    """The answer's extended ids, without the "the" or the full stop that would not save a question holding it."""
    part = slice(window.answer.start - window.extent.start, window.answer.end - window.extent.start)
    words = window.passage.pieces.shapes[slice(*window.answer)] <= Shape.SYMBOL
    content = np.flatnonzero(words & ~common[part])
    phrase = slots[part][content[0] : content[-1] + 1] if len(content) > 1 else slots[part]
    return phrase[::-1]


def _rules(
    windows: Sequence[Window], source: Source, bundle: Bundle, settings: SearchSettings, device: torch.device
) -> list[Rule]:
    lexicon, size = bundle.lexicon, len(bundle.lexicon.shortlist)
    chosen: list[Rule] = []
    common = look_up(lexicon.common, source.copyable.numpy())
    glued = source.glued.tile(source.copyable.size(1) // source.keys.size(1))
    if settings.no_repeat:
        chosen.append(rules.NoRepeatedNgram(settings.no_repeat))
    if settings.repeat_penalty:
        generated = np.tile(lexicon.common[lexicon.shortlist], (len(windows), 1))
        free = np.concatenate([generated, common | glued.numpy()], 1)
        chosen.append(rules.RepeatPenalty(torch.from_numpy(~free).to(device) * settings.repeat_penalty))
    if settings.hide_answer:
        phrases = stack(list(map(_answer_phrase, windows, source.slots.numpy(), common)), -1)
        chosen.append(rules.NoPhrase(torch.from_numpy(phrases).flip(1).to(device)))
    if not settings.new_names:
        names = lexicon.names
        absent = (source.slots.numpy()[:, :, None] != names).all(1)
        chosen.append(rules.Forbidden(*(torch.from_numpy(part).to(device) for part in (names, absent))))
    if glued.any():
        chosen.append(rules.WholeWords(source.slots.to(device), source.glued.to(device), size))
    return chosen


def search_batch(
    windows: Sequence[Window], bundle: Bundle, settings: SearchSettings, compute: Compute
) -> list[list[Hypothesis]]:
    """Each window's finished hypotheses, as extended ids."""
    device = compute.device
    # Where questions end with a mark, search ends with it too, which saves a step and a place in the beam.
    mark = int(bundle.lexicon.slots(np.array(bundle.lexicon.question_mark)))
    end, marks, never = (END, [], [UNKNOWN]) if mark == UNKNOWN else (mark, [mark], [UNKNOWN, END])
    bounds: list[Rule] = [*map(rules.Never, never), rules.MinLength(settings.min_length - len(marks), end)]
    with torch.inference_mode(), compute.autocast():
        source = source_batch(windows, bundle.lexicon, bundle.network.copy != "none")
        style = torch.tensor([settings.style] * len(windows), dtype=torch.float32, device=device)
        found = beam_search(
            NetworkStep(bundle.network, source.to(device), style),
            [*bounds, *_rules(windows, source, bundle, settings, device)],
            torch.arange(len(windows), device=device),
            max(settings.beam, settings.n_best),
            settings.max_length - len(marks),
            end,
        )
    # Other forms' ids come after the batch's padding, which a window alone does not have.
    forms = len(bundle.lexicon.shortlist) + source.keys.size(1)
    return [
        [replace(one, tokens=[slot - padding * (slot >= forms) for slot in one.tokens] + marks) for one in hypotheses]
        for padding, hypotheses in zip((source.keys == PADDING).sum(1).tolist(), found, strict=True)
    ]


def ranked(hypotheses: Sequence[Hypothesis], settings: SearchSettings) -> list[Hypothesis]:
    """Best first, and without those that broke a rule unless all did."""
    lawful = [one for one in hypotheses if one.lawful] or hypotheses
    return sorted(lawful, key=lambda one: -one.normalised(settings.length_exponent))
