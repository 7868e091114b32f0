"""The Python API."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import tee
from pathlib import Path

from qgen.bundle import find_model, load_bundle
from qgen.config import Overrides
from qgen.decoding.writer import QuestionWriter
from qgen.devices import choose_compute
from qgen.errors import QgenError
from qgen.features.windows import encode_passage
from qgen.quiz.answers import Answer
from qgen.quiz.drafts import draft_questions
from qgen.quiz.language import FOREIGN, is_foreign
from qgen.quiz.locating import absent, find_answer
from qgen.quiz.quizzes import Wish, write_quizzes
from qgen.readers.documents import read_documents, text_document
from qgen.readers.limits import ANSWER_CHARACTERS, CONTEXT_CHARACTERS
from qgen.records import Document, Example, Pair, Quiz

Text = str | os.PathLike[str] | Document  # The text itself, a file that holds it, or a document already read.
_HYPOTHESES = 384  # In a batch, unless its size is given.
_SCORES = 8_000_000  # In a step on a CPU. The allocator maps a larger tensor afresh each time, which is slow.


@dataclass(frozen=True)
class Generator:
    """A loaded model. Any number of threads may share one."""

    writer: QuestionWriter
    path: Path

    def question(self, passage: str, answer: str, answer_start: int | None = None) -> Pair:
        """The question that `answer` answers. Its case, quotation marks and spacing need not match."""
        return next(self.questions([self.locate(passage, answer, answer_start)]))

    def locate(self, passage: str, answer: str, answer_start: int | None = None) -> Example:
        """Find an answer in its passage: the first occurrence, unless `answer_start` pins another."""
        if len(passage) > CONTEXT_CHARACTERS or len(answer) > ANSWER_CHARACTERS:
            raise QgenError(
                f"A passage may have {CONTEXT_CHARACTERS:,} characters, and an answer {ANSWER_CHARACTERS:,}."
            )
        spans = find_answer(passage, answer, answer_start)
        if not spans:
            raise absent(answer, answer_start, [passage])
        if is_foreign(encode_passage(passage, self.writer.bundle.tokenizer), self.writer.bundle.lexicon):
            raise QgenError(f"No question was written, since {FOREIGN}")
        return Example("text", passage, passage[slice(*spans[0])], spans[0].start)

    def questions(self, examples: Iterable[Example]) -> Iterator[Pair]:
        """A pair for each example, in order and in batches. Its `source` is the example's id."""
        encode = lru_cache(1)(partial(encode_passage, tokenizer=self.writer.bundle.tokenizer))

        def answer_of(example: Example) -> Answer:
            passage = encode(example.context)
            if not len(passage.pieces) or not example.answer or example.context[slice(*example.span)] != example.answer:
                raise QgenError(
                    f'Example {example.id}: its context has no "{example.answer}" at {example.answer_start}.'
                )
            return Answer(passage, example.span)

        examples, ahead = tee(examples)
        for example, draft in zip(examples, draft_questions(map(answer_of, ahead), self.writer, 1), strict=True):
            yield draft.pair(example.id)

    def ask(
        self, document: Text, n: int | None = None, *, min_score: float | None = None, choices: int = 0
    ) -> list[Pair]:
        """The `n` best pairs, best first, or else all the good ones in the text's order. A file is a `Path`."""
        pairs: list[Pair] = []
        for quiz in self.quizzes([document], n, min_score=min_score, choices=choices):
            if quiz.problem:
                raise QgenError(f"{quiz.document.name}: {quiz.problem}")
            pairs += quiz.pairs
        return pairs

    def quizzes(
        self,
        documents: Iterable[Text],
        n: int | None = None,
        *,
        min_score: float | None = None,
        choices: int = 0,
        pause: Callable[[], None] | None = None,
    ) -> Iterator[Quiz]:
        """`ask` for a stream of documents, in flat memory. `pause` is called between batches of work."""
        wish = Wish(n, min_score, choices)
        return write_quizzes(_documents(documents), self.writer, wish, pause or (lambda: None))


def _documents(texts: Iterable[Text]) -> Iterator[Document]:
    for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if isinstance(text, Document):
            yield text
        elif isinstance(text, str):
            yield text_document(text, "text" if number == 1 else f"text {number}")
        else:
            yield from read_documents(Path(text))


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    device: str = "auto",
    precision: str = "auto",
    batch_size: int | None = None,
    settings: Overrides | None = None,
) -> Generator:
    """Load a ckpt.pt, or the shipped model. `settings` change its search, as in `{"beam": 8}`."""
    compute = choose_compute(device, precision)
    path = find_model(None if model is None else os.fspath(model))
    bundle = load_bundle(path)
    chosen = bundle.settings.updated(settings or {})
    if batch_size is not None and batch_size < 1:
        raise QgenError(f"The batch size is {batch_size}, and must be at least 1.")
    hypotheses = _HYPOTHESES
    if compute.device.type == "cpu":
        hypotheses = min(hypotheses, _SCORES // len(bundle.lexicon.shortlist))
        bundle.network.lay_out_for_search()
    batch_size = batch_size or max(hypotheses // max(chosen.search.beam, chosen.search.n_best, 3), 1)
    bundle.network.to(compute.device)
    return Generator(QuestionWriter(bundle, chosen.search, compute, batch_size), path)
