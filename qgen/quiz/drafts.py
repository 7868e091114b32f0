"""An answer with the likeliest to be sound of the questions in its beam, and that question's score."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, tee

from qgen.config import Style
from qgen.decoding.forcing import fit_questions
from qgen.decoding.searching import ranked
from qgen.decoding.spelling import keys_of, spell
from qgen.decoding.writer import QuestionWriter
from qgen.features.lexicon import look_up
from qgen.features.windows import Window, cut_window
from qgen.quiz.answers import Answer
from qgen.quiz.flaws import is_flawed
from qgen.quiz.signs import question_signs, score_of
from qgen.records import Pair, Question, Span
from qgen.search.beam import Hypothesis

_OFTEN = 6  # Mentions. Fewer say nothing against an answer.
_BEHIND = 2.0  # In log-probability.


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
    answers, ahead = tee(answers)
    found = writer.search(cut_window(answer.passage, answer.span, writer.bundle.settings.model) for answer in ahead)
    rivals = (_rivals(answer, *beam, writer, tried) for answer, beam in zip(answers, found, strict=True))
    for drafts in _weighed_as_people(rivals, writer) if writer.settings.as_teacher else rivals:
        yield max(drafts, key=lambda draft: draft.score)


def _rivals(
    answer: Answer, window: Window, hypotheses: Sequence[Hypothesis], writer: QuestionWriter, tried: int
) -> list[Draft]:
    """The drafts that could be the best: none with a flaw unless all have one, and none far behind."""
    lexicon, drafts = writer.bundle.lexicon, []
    for hypothesis in ranked(hypotheses, writer.settings)[:tried]:
        question = spell(hypothesis.tokens, hypothesis.log_probabilities, window, writer.bundle)
        keys = keys_of(hypothesis.tokens, window, lexicon)
        content = frozenset(keys[~look_up(lexicon.common, keys)].tolist())
        signs = question_signs(question, keys, window, lexicon)
        signs.update(zip(("picked", "picked_by_teacher"), answer.log_odds, strict=False))
        if answer.mentions:
            signs["mentions"] = math.log(max(answer.mentions / _OFTEN, 1))
        score = score_of(signs, writer.settings.as_teacher)
        drafts.append(
            Draft(answer, window, question, content, signs, score, is_flawed(question, content, window, lexicon))
        )
    drafts = [draft for draft in drafts if not draft.flawed] or drafts[:1]
    least = max(draft.question.log_probability for draft in drafts) - _BEHIND
    return [draft for draft in drafts if draft.question.log_probability >= least]


def _weighed_as_people(rivals: Iterator[list[Draft]], writer: QuestionWriter) -> Iterator[list[Draft]]:
    """Score again, knowing how likely a person is to ask so. The teacher's own slips are likely only in its style."""
    while batch := list(islice(rivals, writer.batch_size)):
        drafts = [draft for drafts in batch for draft in drafts]
        questions = [writer.bundle.tokenizer.encode(draft.question.text).keys for draft in drafts]
        fits = iter(fit_questions([one.window for one in drafts], questions, writer.bundle, writer.compute, Style()))
        for drafts in batch:
            weighed = []
            for draft, fit in zip(drafts, fits, strict=False):
                signs = {**draft.signs, "people": fit.log_probability / fit.tokens, "people_sum": fit.log_probability}
                weighed.append(replace(draft, signs=signs, score=score_of(signs, as_teacher=True)))
            yield weighed
