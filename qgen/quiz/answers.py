"""What to ask about: the picker's likeliest spans, none overlapping another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import torch

from qgen.decoding.cores import map_on_cores
from qgen.decoding.writer import QuestionWriter
from qgen.features.stretches import Stretch, cut_stretches, stretch_batch
from qgen.features.windows import EncodedPassage
from qgen.records import Example, Span
from qgen.text.spans import LONGEST_SPAN

_BATCH = 24
_CONSIDERED = 120  # Spans of a stretch, before overlapping ones are dropped.
_PIECES_EACH = 8  # A stretch gives an answer for this many pieces, and at least `_FEWEST` if it has them.
_FEWEST = 10
_HOPELESS = -9.0  # Log-odds.
_CHAPTER = 3000  # Pieces.


@dataclass(frozen=True, slots=True)
class Answer:
    passage: EncodedPassage
    span: Span
    # That a person would ask about it, and then that the teacher would. Empty for one that the user chose.
    log_odds: tuple[float, ...] = ()
    mentions: float = 0  # Of its rarest piece, in a chapter's length of its document. 0 if they were not counted.

    @property
    def text(self) -> str:
        return self.passage.text[slice(*self.span)]

    def example(self) -> Example:
        return Example("", self.passage.text, self.text, self.span.start)


def likeliest_first(answers: Iterable[Answer]) -> list[Answer]:
    return sorted(answers, key=lambda answer: -sum(answer.log_odds))


def with_mentions(answers: Iterable[Answer], document: Sequence[EncodedPassage]) -> list[Answer]:
    """What a document names all the time is its subject, and too easy an answer."""
    counts = Counter(key for passage in document for key in passage.pieces.keys.tolist())
    scale = _CHAPTER / max(counts.total(), _CHAPTER)

    def mentions(answer: Answer) -> float:
        keys = answer.passage.pieces.keys[slice(*answer.passage.covering(answer.span))]
        return max(scale * min(counts[key] for key in keys.tolist()), 1)

    return [replace(answer, mentions=mentions(answer)) for answer in answers]


def pick_answers(passages: Sequence[EncodedPassage], writer: QuestionWriter) -> list[list[Answer]]:
    """Each passage's answers, in text order. For the teacher's style, they must suit the teacher too."""
    bundle, compute, askers = writer.bundle, writer.compute, 1 + writer.settings.quiz_as_teacher

    def work(batch: list[Stretch]) -> list[Answer]:
        with torch.inference_mode(), compute.autocast():
            scores = bundle.network.pick(stretch_batch(batch).to(compute.device))[..., :askers].flatten(1, 2)
            places = scores.sum(2).topk(min(_CONSIDERED, scores.size(1))).indices
            values = scores.take_along_dim(places[..., None], 1)
        return [answer for row in zip(batch, values.tolist(), places.tolist(), strict=True) for answer in _apart(*row)]

    stretches = [stretch for passage in passages for stretch in cut_stretches(passage)]
    stretches.sort(key=lambda stretch: stretch.extent.end - stretch.extent.start)
    batches = (stretches[start : start + _BATCH] for start in range(0, len(stretches), _BATCH))
    found: dict[int, list[Answer]] = {id(passage): [] for passage in passages}
    for answers in map_on_cores(work, batches, compute.device):
        for answer in answers:
            found[id(answer.passage)].append(answer)
    return [sorted(found[id(passage)], key=lambda one: one.span) for passage in passages]


def _apart(stretch: Stretch, values: list[list[float]], places: list[int]) -> Iterator[Answer]:
    passage, taken = stretch.passage, set[int]()
    room = max((stretch.extent.end - stretch.extent.start) // _PIECES_EACH, _FEWEST)
    for value, place in zip(values, places, strict=True):
        if fmean(value) < _HOPELESS or not room:
            return
        start = stretch.extent.start + place // LONGEST_SPAN
        pieces = Span(start, start + place % LONGEST_SPAN + 1)
        if taken.isdisjoint(range(*pieces)):
            taken.update(range(*pieces))
            room -= 1
            first, end = passage.characters(pieces)
            dotted = passage.text[max(end - 2, first) : end + 1].count(".") == 2  # The last stop of "U.S."
            yield Answer(passage, Span(first, end + (dotted and passage.text[end - 1].isalpha())), tuple(value))
