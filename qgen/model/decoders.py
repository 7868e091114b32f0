"""The two LSTM decoders. Each takes K hypotheses of T steps: training has K = 1 and search has T = 1."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from qgen.config import ModelSettings
from qgen.features.batches import PADDING, STYLE_LEVELS, Source, Tensors
from qgen.model.encoder import padding_bias
from qgen.model.layers import MASKED, Dropout, Features, run_lstm

_HEADS = 4


@dataclass(frozen=True)
class Memory(Tensors):
    """What a decoder keeps of a passage. The beam shares it."""

    states: Tensor  # (B, S, W)
    attention_keys: Tensor  # (B, S, W)
    keys: Tensor  # (B, C) what can be copied
    bias: Tensor  # (B, 1, S)
    form_bias: Tensor  # (B, 1, C - S) how readily each piece is copied in its other form
    brief: Tensor  # (B, 1, W) added to every input


@dataclass(frozen=True)
class State(Tensors):
    """What a hypothesis carries from one step to the next."""

    lower: Tensor  # (B * K, 2, W)
    upper: Tensor  # (B * K, 2, W)
    trace: Tensor  # What it has read: see each decoder.


@dataclass(frozen=True)
class Step:
    hidden: Tensor  # (B, K * T, W)
    pointer: Tensor  # (B, K * T, C) attention scores
    state: State


class CompactDecoder(nn.Module):
    """Attention sits between the layers, so training makes one fused call to each.

    In place of input feeding it is told where in the passage the pieces written so far stand. That depends on
    no hidden state, so it is known for all steps at once. Its trace is (B * K, 2, S): the positions of the last
    piece, and of any piece written.
    """

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.width
        self.tags, self.teacher = settings.tags, settings.teacher
        self.style = Features((STYLE_LEVELS, STYLE_LEVELS, 2)[: 2 + settings.teacher], width)
        self.answer = nn.Linear(width, width)
        self.start = nn.Linear(width, width)
        self.entry = nn.Linear(settings.embedding_width + width, width)
        self.lower = nn.LSTM(width, width, batch_first=True)
        self.key = nn.Linear(width, width, bias=False)
        self.query = nn.Linear(width, width)
        self.context = nn.Linear(width, width)
        self.upper = nn.LSTM(width, width, batch_first=True)
        self.pointer = nn.Linear(width, width)
        self.cues = nn.Linear(width, 4 + settings.forms)
        self.form = nn.Linear(width, 1) if settings.forms else None
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(4))
        self.dropout = Dropout()

    def begin(self, states: Tensor, summary: Tensor, source: Source, style: Tensor) -> tuple[Memory, State]:
        weights = (source.answer if self.tags else source.keys >= 0).to(states.dtype)[:, None]
        answer = weights @ states / weights.sum(-1, keepdim=True)
        told = self.style(style[:, : len(self.style.offsets)].long())
        if self.teacher:
            told = told + style[:, 2:].frac() * (self.style.table[-1] - self.style.table[-2])  # Part of the way to it.
        brief = self.answer(answer) + told[:, None]
        form_bias = (source.copyable[:, None, states.size(1) :] == PADDING) * MASKED
        if self.form:
            form_bias = form_bias + self.form(states).mT
        memory = Memory(states, self.key(states), source.copyable, padding_bias(source), form_bias, brief)
        start = self.start(summary)
        lower = torch.stack([start.tanh(), start], 1)
        trace = source.answer.new_zeros(len(states), 2, states.size(1))
        return memory, State(lower, torch.zeros_like(lower), trace)

    def forward(self, vectors: Tensor, previous: Tensor, memory: Memory, state: State) -> Step:
        """`previous` (B, K, T) are the keys fed, and `vectors` (B, K * T, E) their embeddings."""
        batch, beam, steps = previous.shape
        by_example, by_hypothesis = (batch, beam * steps, -1), (batch * beam, steps, -1)
        here = (previous[..., None] == memory.keys[:, None, None]).view(by_hypothesis)  # (B * K, T, C)
        if self.form:
            here = torch.logical_or(*here.chunk(2, -1))  # (B * K, T, S)
        before = torch.cat([state.trace[:, :1], here[:, :-1]], 1) if steps > 1 else state.trace[:, :1]
        in_run = here & _shifted(before)  # The last two pieces both stand here.
        written = state.trace[:, 1:] | (here.cumsum(1) > 0 if steps > 1 else here)
        marks = torch.stack([here, in_run, written], 2)
        trace, marks = marks[:, -1, ::2], marks.to(vectors.dtype).view(batch, beam * steps, 3, -1)
        places = marks[:, :, 0].add(marks[:, :, 1], alpha=8)
        read = (places / places.sum(-1, keepdim=True).clamp(min=1)) @ memory.states

        hidden = self.norms[0](self.entry(self.dropout(torch.cat([vectors, read], -1))) + memory.brief)
        output, lower = run_lstm(self.lower, hidden.view(by_hypothesis), state.lower)
        hidden = self.norms[1](hidden + self.dropout(output.reshape(by_example)))
        heads = (_split(part) for part in (self.query(hidden), memory.attention_keys, memory.states))
        query, keys, values = (part.to(memory.attention_keys.dtype) for part in heads)
        context = scaled_dot_product_attention(query, keys, values, memory.bias[:, None].to(query.dtype))
        hidden = self.norms[2](hidden + self.dropout(self.context(context.transpose(1, 2).flatten(2))))
        output, upper = run_lstm(self.upper, hidden.view(by_hypothesis), state.upper)
        hidden = self.norms[3](hidden + self.dropout(output.reshape(by_example)))

        pointer = torch.baddbmm(memory.bias, self.pointer(hidden), memory.states.mT, alpha=hidden.size(-1) ** -0.5)
        after = _shifted(marks)
        cues = torch.cat([after[:, :, :2], marks[:, :, 2:], after[:, :, 2:]], 2)  # (B, K * T, 4, S)
        trust = self.cues(hidden)
        pointer = pointer + (cues * trust[..., :4, None]).sum(2)
        if self.form:
            pointer = torch.cat([pointer, pointer + memory.form_bias + trust[..., 4:]], -1)
        return Step(self.dropout(hidden), pointer, State(lower, upper, trace))


def _shifted(positions: Tensor) -> Tensor:
    """Move each mark one position to the right."""
    return pad(positions, (1, -1))


def _split(values: Tensor) -> Tensor:
    return values.unflatten(-1, (_HEADS, -1)).transpose(1, 2)


class PaperDecoder(nn.Module):
    """Two layers fed the last attention context, which is its trace, (B * K, 1, W)."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.width
        self.entry = nn.Linear(settings.embedding_width + width, settings.embedding_width)
        self.lower = nn.LSTM(settings.embedding_width, width, batch_first=True)
        self.upper = nn.LSTM(width, width, batch_first=True)
        self.key = nn.Linear(width, width)
        self.exit = nn.Linear(2 * width, width)
        self.dropout = Dropout()

    def begin(self, states: Tensor, summary: Tensor, source: Source, style: Tensor) -> tuple[Memory, State]:
        nothing = torch.zeros_like(summary)[:, None]
        start = torch.stack([summary, summary], 1)
        memory = Memory(states, self.key(states), source.keys, padding_bias(source), nothing[..., :0], nothing)
        return memory, State(start, start, nothing)

    def forward(self, vectors: Tensor, previous: Tensor, memory: Memory, state: State) -> Step:
        batch, beam, steps = previous.shape
        lower, upper, context = state.lower, state.upper, state.trace
        outputs, pointers = [], []
        for vector in vectors.view(batch * beam, steps, -1).split(1, 1):
            hidden, lower = run_lstm(self.lower, self.entry(torch.cat([vector, context], -1)), lower)
            hidden, upper = run_lstm(self.upper, self.dropout(hidden), upper)
            pointer = torch.baddbmm(memory.bias, hidden.view(batch, beam, -1), memory.attention_keys.mT)
            context = (pointer.softmax(-1) @ memory.states).view(batch * beam, 1, -1)
            outputs.append(torch.cat([hidden, context], -1))
            pointers.append(pointer)
        hidden = self.exit(torch.cat(outputs, 1)).tanh().view(batch, beam * steps, -1)
        return Step(hidden, torch.stack(pointers, 2).flatten(1, 2), State(lower, upper, context))
