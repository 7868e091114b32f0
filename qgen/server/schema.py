"""The JSON that the API takes and gives."""

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from qgen import records
from qgen.readers import limits
from qgen.readers.files import without_surrogates
from qgen.writers.exports import FORMATS, pair_record

Text = Annotated[str, BeforeValidator(lambda text: without_surrogates(text) if isinstance(text, str) else text)]
Offset = Annotated[int, Field(ge=0)]


class _Object(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Pair(_Object):
    """`context[answer_start:]` starts with `answer`. Every offset counts Unicode code points."""

    id: Text
    source: Text
    question: Text
    answer: Text
    answer_start: Offset
    context: Text
    score: float = Field(ge=0, le=1, description="A higher one is likelier to be sound.")
    choices: list[Text] = Field([], fail_fast=True, description="The answer among wrong options, or empty.")
    sentence: tuple[Offset, Offset] = Field(description="The answer's sentence, in `context`.")
    copied: list[tuple[Offset, Offset]] = Field([], fail_fast=True, description="Copied parts of `question`.")

    @classmethod
    def of(cls, pair: records.Pair) -> Self:
        return cls(**pair_record(pair), sentence=pair.sentence, copied=list(pair.copied))

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.answer.strip() or not self.context.startswith(self.answer, self.answer_start):
            raise ValueError("the answer is not in the context at answer_start")
        if self.choices and (self.choices.count(self.answer) != 1 or len(self.choices) < 2):
            raise ValueError("the choices must hold the answer once, and something else")
        return self

    def record(self) -> records.Pair:
        return records.Pair(
            **self.model_dump(exclude={"sentence", "choices", "copied"}),
            sentence=records.Span(*self.sentence),
            choices=tuple(self.choices),
        )


class Passage(_Object):
    text: Text
    place: Text = Field("", description="Its page or its heading.")


class Quiz(_Object):
    """The pairs of one document."""

    name: Text
    title: Text = ""
    passages: list[Passage] = Field([], fail_fast=True, description="Of the exports, only beir needs them.")
    pairs: list[Pair] = Field(fail_fast=True)
    problem: Text = Field("", description="Why there are no pairs, such as the text's language.")
    unread: Text = Field("", description="What of the file could not be read, such as scanned pages.")

    @classmethod
    def of(cls, quiz: records.Quiz) -> Self:
        return cls(
            name=quiz.document.name,
            title=quiz.document.title,
            passages=[Passage(text=passage.text, place=passage.place) for passage in quiz.document.passages],
            pairs=[Pair.of(pair) for pair in quiz.pairs],
            problem=quiz.problem,
            unread=quiz.document.unread,
        )

    def record(self) -> records.Quiz:
        passages = tuple(records.Passage(passage.text, passage.place) for passage in self.passages)
        document = records.Document(self.name, passages, self.title)
        return records.Quiz(document, tuple(pair.record() for pair in self.pairs))


class Quizzes(_Object):
    quizzes: list[Quiz] = Field(fail_fast=True)


class QuestionRequest(_Object):
    passage: Text = Field(max_length=limits.CONTEXT_CHARACTERS, validation_alias=AliasChoices("passage", "context"))
    answer: Text = Field(min_length=1, max_length=limits.ANSWER_CHARACTERS)
    answer_start: Offset | None = Field(None, description="Pins an answer that occurs twice. In code points.")


class AskOptions(_Object):
    name: Text = Field("text", max_length=1000, description="For each pair's source, and a file's type.")
    n: int | None = Field(None, ge=1, description="The best n of each document. Without it, all good ones.")
    min_score: float | None = Field(None, ge=0, le=1)
    choices: int = Field(0, ge=0, le=26, description="Options for multiple choice, or 0 for open questions.")


class AskRequest(AskOptions):
    text: Text


class FileOptions(AskOptions):
    pages: str | None = Field(None, max_length=1000, description="Of a PDF, such as 41-58.")


class ExportRequest(Quizzes):
    format: str = Field(json_schema_extra={"enum": list(FORMATS)})


class Health(_Object):
    status: Literal["ok"] = "ok"
    body_bytes: int = Field(description="The largest request that the server takes.")


class Refusal(_Object):
    detail: str = Field(description="What is wrong, and what to do.")
