"""Documents to quizzes: pick answers all over each one, draft questions in rounds, and keep the best."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TypeVar

from qgen.decoding.writer import QuestionWriter
from qgen.errors import QgenError
from qgen.features.windows import EncodedPassage, encode_passage
from qgen.quiz.answers import Answer, likeliest_first, pick_answers, with_mentions
from qgen.quiz.choices import add_choices
from qgen.quiz.drafts import Draft, draft_questions, faithful
from qgen.quiz.flaws import is_askable
from qgen.quiz.language import FOREIGN, is_foreign
from qgen.quiz.selection import distinct, spread
from qgen.records import Document, Quiz

Item = TypeVar("Item")

_GOOD, _GOOD_ENOUGH = 0.5, 0.3  # The least score by default: of all pairs, and of those that make up a count.
_TOGETHER = 20_000  # Characters of short documents that share batches.
_PICKED_AT_ONCE = 100_000  # Characters between pauses.
_TRIES = 30  # Answers tried in a round for each pair wanted.


@dataclass(frozen=True)
class Wish:
    count: int | None
    min_score: float | None
    choices: int

    @property
    def least_score(self) -> float:
        if self.min_score is None:
            return _GOOD_ENOUGH if self.count else _GOOD
        return self.min_score

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise QgenError(f"{self.count} pairs were asked for. Ask for at least 1.")
        if not 0 <= self.least_score <= 1:
            raise QgenError(f"The least score is {self.min_score}, and must be from 0 to 1.")
        if self.choices and not 2 <= self.choices <= 10:
            raise QgenError(f"{self.choices} choices were asked for. Ask for 2 to 10.")


class _Work:
    """One document on its way to a quiz."""

    def __init__(self, document: Document, writer: QuestionWriter, wish: Wish) -> None:
        self.document, self.wish = document, wish
        encoded = [encode_passage(passage.text, writer.bundle.tokenizer) for passage in document.passages]
        self.sources = {
            id(one): document.source(passage) for one, passage in zip(encoded, document.passages, strict=True)
        }
        self.passages = [one for one in encoded if not is_foreign(one, writer.bundle.lexicon)]
        lengths = [len(passage.text) for passage in self.passages]
        self.length = sum(lengths)
        # In a foreign document, the few lines that pass are names and figures.
        self.foreign = 4 * self.length < _length(document)
        if self.foreign:
            self.passages = []
        self.offsets = dict(zip(map(id, self.passages), accumulate(lengths, initial=0), strict=False))
        self.answers: list[Answer] = []
        self.untried: list[Answer] = []
        self.good: list[Draft] = []

    def place(self, answer: Answer) -> int:
        return self.offsets[id(answer.passage)] + answer.span.start

    def region(self, answer: Answer) -> int:
        """The document has a region for each pair wanted."""
        return self.place(answer) * (self.wish.count or 1) // self.length

    def line_up(self, answers: list[Answer]) -> None:
        """Order the answers so that every region's likeliest come before any region's next."""
        asked = {self.place(draft.answer) + step for draft in self.good for step in range(len(draft.answer.text))}
        self.answers = likeliest_first(one for one in answers if self.place(one) + len(one.text) // 2 not in asked)
        ahead: Counter[int] = Counter()
        turns = []
        for answer in self.answers:
            turns.append(ahead[self.region(answer)])
            ahead[self.region(answer)] += 1
        self.untried = [self.answers[index] for index in sorted(range(len(turns)), key=turns.__getitem__)]

    def next_round(self) -> list[Answer]:
        """Nothing, once there are enough good pairs."""
        count = self.wish.count
        if count and len(self.good) >= count:
            return []
        size = max(_TRIES * count, len(self.answers) - len(self.untried)) if count else len(self.untried)
        chosen, self.untried = self.untried[:size], self.untried[size:]
        return sorted(chosen, key=self.place)

    def quiz(self) -> Quiz:
        if self.wish.count:
            kept = spread(self.good, self.wish.count, lambda draft: self.region(draft.answer))
        else:
            kept = sorted(self.good, key=lambda draft: self.place(draft.answer))
        pairs = [draft.pair(self.sources[id(draft.answer.passage)]) for draft in kept]
        if self.wish.choices and pairs:
            pairs = add_choices(pairs, [answer.example() for answer in self.answers], self.wish.choices)
        return Quiz(self.document, tuple(pairs), FOREIGN if self.foreign else "")


def _length(document: Document) -> int:
    return sum(len(passage.text) for passage in document.passages)


def _in_groups(items: Iterable[Item], size_of: Callable[[Item], int], size: int) -> Iterator[list[Item]]:
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size_of(item)
        if total >= size:
            yield group
            group, total = [], 0
    if group:
        yield group


def write_quizzes(
    documents: Iterable[Document], writer: QuestionWriter, wish: Wish, pause: Callable[[], None]
) -> Iterator[Quiz]:
    """A quiz for each document, in order. `pause` is called between batches of work."""
    for group in _in_groups(documents, lambda document: _length(document) + 20, _TOGETHER):
        works = [_Work(document, writer, wish) for document in group]
        _draft(works, writer, pause)
        if writer.settings.quiz_as_teacher:
            # The teacher asks only about whole, plain clauses. People's style can make up a count from the rest.
            as_people = replace(writer, settings=replace(writer.settings, quiz_as_teacher=False))
            _draft([work for work in works if len(work.good) < (wish.count or 0)], as_people, pause)
        yield from (work.quiz() for work in works)


def _draft(works: Sequence[_Work], writer: QuestionWriter, pause: Callable[[], None]) -> None:
    """Add good drafts to each work, until it has enough or no answer is left."""
    owners = {id(passage): work for work in works for passage in work.passages}
    picked = _pick([passage for work in works for passage in work.passages], writer, pause)
    for work in works:
        answers = (answer for passage in work.passages for answer in picked[id(passage)])
        work.line_up(with_mentions(filter(is_askable, answers), work.passages))
    while chosen := [answer for work in works for answer in work.next_round()]:
        for number, draft in enumerate(draft_questions(chosen, faithful(writer), writer.settings.beam)):
            if number % writer.batch_size == 0:
                pause()
            work = owners[id(draft.answer.passage)]
            if not draft.flawed and draft.score >= work.wish.least_score:
                work.good.append(draft)
        for work in works:
            work.good = distinct(work.good)


def _pick(
    passages: Sequence[EncodedPassage], writer: QuestionWriter, pause: Callable[[], None]
) -> dict[int, list[Answer]]:
    """Each passage's answers in text order, by the passage's identity."""
    picked: dict[int, list[Answer]] = {}
    for part in _in_groups(passages, lambda passage: len(passage.text), _PICKED_AT_ONCE):
        pause()
        picked.update(zip(map(id, part), pick_answers(part, writer), strict=True))
    return picked
