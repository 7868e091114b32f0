"""Documents to quizzes about answers that the user names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from qgen.decoding.writer import QuestionWriter
from qgen.features.windows import encode_passage
from qgen.quiz.answers import Answer, likeliest_first, pick_answers
from qgen.quiz.choices import add_choices
from qgen.quiz.drafts import draft_questions
from qgen.quiz.language import FOREIGN, is_foreign
from qgen.quiz.locating import SEARCHED, absent, find_answer
from qgen.records import Document, Quiz


@dataclass(frozen=True)
class Given:
    text: str
    start: int | None = None  # Its offset in its paragraph, where it occurs more than once.


def quizzes_about(
    documents: Iterable[Document],
    given: Sequence[Given],
    writer: QuestionWriter,
    choices: int,
    note: Callable[[str], None],
) -> Iterator[Quiz]:
    """A pair for each answer in each document that holds it. One that no document holds is an error."""
    bundle = writer.bundle
    missing, read, size = set(given), [], 0
    for document in documents:
        found = []
        for one in given:
            places = [
                (passage, span)
                for passage in document.passages
                for span in find_answer(passage.text, one.text, one.start)
            ]
            places.sort(key=lambda place: place[0].text[slice(*place[1])] != one.text)
            if len(places) > 1 and one.start is None:
                starts = ", ".join(str(span.start) for _, span in places[:10])
                note(
                    f'{document.name}: "{one.text}" occurs {len(places)} times, at {starts}. '
                    "The first is used, and --answer-start pins another."
                )
            if places:
                found.append(places[0])
                missing.discard(one)
        if missing and size < SEARCHED:
            read += [passage.text for passage in document.passages]
            size += sum(len(passage.text) for passage in document.passages)
        answers = [Answer(encode_passage(passage.text, bundle.tokenizer), span) for passage, span in found]
        if any(is_foreign(answer.passage, bundle.lexicon) for answer in answers):
            yield Quiz(document, (), FOREIGN)
            continue
        drafts = draft_questions(answers, writer, 1)
        pairs = [draft.pair(document.source(passage)) for draft, (passage, _) in zip(drafts, found, strict=True)]
        if choices and pairs:
            passages = [encode_passage(passage.text, bundle.tokenizer) for passage in document.passages]
            pool = likeliest_first(one for picked in pick_answers(passages, writer) for one in picked)
            pairs = add_choices(pairs, [answer.example() for answer in pool], choices)
        yield Quiz(document, tuple(pairs))
    for one in given:
        if one in missing:
            raise absent(one.text, one.start, read)
