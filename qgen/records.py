"""The records that pass between modules."""

from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """A half-open range: of characters, unless said otherwise."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Example:
    """An answer in its passage, and the question that a person asked about it, if any."""

    id: str
    context: str
    answer: str  # Always what `context` holds at `answer_start`.
    answer_start: int
    question: str | None = None
    article: int = 0  # Which article of a SQuAD file it came from, counted from 0.
    taught: bool = False  # Whether a teacher, some other program, wrote the question.

    @property
    def span(self) -> Span:
        return Span(self.answer_start, self.answer_start + len(self.answer))


@dataclass(frozen=True, slots=True)
class Parse:
    """A passage's dependency parse. Each list has an entry for every word."""

    context: str
    starts: list[int]
    heads: list[int]  # Counting words. A root is its own head.
    labels: list[str]  # Any that apply, with spaces between: "NNS nsubj".


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph of a document's prose."""

    text: str
    place: str = ""  # Its page ("page 3") or its heading.


@dataclass(frozen=True, slots=True)
class Document:
    """A text to ask about."""

    name: str  # The file's path, or the row's id.
    passages: tuple[Passage, ...]
    title: str = ""
    unread: str = ""  # What of the file could not be read, such as scanned pages.

    def source(self, passage: Passage) -> str:
        """Where a passage came from, as a reader would cite it."""
        return f"{self.name}, {passage.place}" if passage.place else self.name


@dataclass(frozen=True, slots=True)
class Token:
    """One piece of a written question."""

    text: str
    start: int  # In the question.
    log_probability: float
    source: Span | None  # Where in the passage it was copied from.


@dataclass(frozen=True, slots=True)
class Question:
    """A question as a person would write it."""

    text: str
    log_probability: float  # Summed over its tokens, and over its end where the language has no question mark.
    tokens: tuple[Token, ...] = ()


@dataclass(frozen=True, slots=True)
class Pair:
    """A question with its answer: `context[answer_start:]` starts with `answer`."""

    id: str
    source: str
    question: str
    answer: str
    answer_start: int
    context: str
    score: float  # From 0 to 1: a higher one is likelier to be sound.
    sentence: Span  # The answer's sentence, in `context`.
    choices: tuple[str, ...] = ()  # The answer among wrong options; empty for an open question.
    copied: tuple[Span, ...] = ()  # The parts of `question` that were copied from `context`.


@dataclass(frozen=True, slots=True)
class Quiz:
    """The pairs written for one document."""

    document: Document
    pairs: tuple[Pair, ...]
    problem: str = ""  # Why the document could not be asked about, such as its language.
