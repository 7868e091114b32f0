"""An answer with the likeliest to be sound of the questions in its beam, and that question's score."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import tee

from qgen.decoding.searching import ranked
from qgen.decoding.spelling import keys_of, spell
from qgen.decoding.writer import QuestionWriter
from qgen.features.lexicon import look_up
from qgen.features.windows import Window, cut_window
from qgen.quiz.answers import Answer
from qgen.quiz.flaws import is_flawed
from qgen.quiz.signs import question_signs, score_of
from qgen.records import Pair, Question, Span


@dataclass(frozen=True)
class Draft:
    answer: Answer
    window: Window
    question: Question
    content: frozenset[int]  # The question's keys that are no common word.
    signs: Mapping[str, float]
    score: float
    flawed: bool

    @property
    def sentence_id(self) -> tuple[int, int]:
        return id(self.window.passage), int(self.window.passage.sentences[self.window.answer.start])

    def pair(self, source: str) -> Pair:
        passage, span = self.answer.passage, self.answer.span
        identity = "\0".join((source, passage.text, *map(str, span))).encode("utf-8", "replace")
        sentence = passage.characters(passage.sentence_of(passage.covering(span)))
        copied: list[Span] = []
        for before, token in zip([None, *self.question.tokens], self.question.tokens, strict=False):
            if token.source and token.text:
                joins = before and before.text and before.source and 0 <= token.source.start - before.source.end <= 1
                copied.append(Span(copied.pop().start if joins else token.start, token.start + len(token.text)))
        return Pair(
            id=hashlib.blake2b(identity, digest_size=8).hexdigest(),
            source=source,
            question=self.question.text,
            answer=self.answer.text,
            answer_start=span.start,
            context=passage.text,
            score=round(self.score, 6),
            sentence=Span(min(sentence.start, span.start), max(sentence.end, span.end)),
            copied=tuple(copied),
        )


def faithful(writer: QuestionWriter) -> QuestionWriter:
    """The same writer, in the style that stays closest to the text: sounder, and less like people's wording."""
    settings = writer.settings
    settings = replace(settings, novelty=settings.quiz_novelty, overlap=settings.quiz_overlap)
    return replace(writer, settings=replace(settings, as_teacher=settings.quiz_as_teacher))


def draft_questions(answers: Iterable[Answer], writer: QuestionWriter, tried: int) -> Iterator[Draft]:
    """A draft for each answer, from the first `tried` hypotheses of its beam."""
    lexicon, sizes = writer.bundle.lexicon, writer.bundle.settings.model
    answers, ahead = tee(answers)
    found = writer.search(cut_window(answer.passage, answer.span, sizes) for answer in ahead)
    for answer, (window, hypotheses) in zip(answers, found, strict=True):
        drafts = []
        for hypothesis in ranked(hypotheses, writer.settings)[:tried]:
            question = spell(hypothesis.tokens, hypothesis.log_probabilities, window, writer.bundle)
            keys = keys_of(hypothesis.tokens, window, lexicon)
            content = frozenset(keys[~look_up(lexicon.common, keys)].tolist())
            signs = question_signs(question, keys, window, lexicon)
            signs.update(zip(("picked", "picked_by_teacher"), answer.log_odds, strict=False))
            flawed = is_flawed(question, content, window, lexicon)
            drafts.append(Draft(answer, window, question, content, signs, score_of(signs), flawed))
        yield max(drafts, key=lambda draft: (not draft.flawed, draft.score))
