"""The routes."""

import threading
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from qgen.errors import QgenError
from qgen.generator import Generator
from qgen.readers.documents import parse_documents, text_document
from qgen.records import Document, Quiz
from qgen.server import schema
from qgen.server.gate import Gate
from qgen.server.limits import Limits
from qgen.server.scheduler import Scheduler
from qgen.server.workers import Wanted, Workers
from qgen.writers.exports import download

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
_REFUSALS: dict[int | str, dict[str, Any]] = {status: {"model": schema.Refusal} for status in (400, 403, 413, 422, 503)}
_LONG_PASSAGE = 20_000  # Characters. Searching a longer one would hold up the rest of its batch.
_FILES_AT_ONCE = 2  # A small file can unpack to a large one.


def create_app(
    generator: Generator, limits: Limits, names: tuple[str, ...] | None = (), workers: Workers | None = None
) -> FastAPI:
    """The API and its page. `names` is as `Gate` takes it."""
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(title="qgen", version=version("qgen"), docs_url=None, redoc_url=None, responses=_REFUSALS)
    app.add_middleware(Gate, limits=limits, names=names)
    for fault in (QgenError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(fault, _refuse)
    scheduler = Scheduler(generator, limits, workers)
    reading = threading.Semaphore(_FILES_AT_ONCE)

    async def reply(read: Callable[[], list[Document]], options: schema.AskOptions, request: Request) -> Response:
        # Once the body is in, the only message left to receive is that the client has gone.
        quizzes = await scheduler.quizzes(read, request.receive, options.n, options.min_score, options.choices)
        return Response(_quizzes_json(quizzes, limits), media_type="application/json")

    @app.post("/api/question")
    async def question(body: schema.QuestionRequest) -> schema.Pair:
        """Write one question about an answer in a passage."""
        wanted = Wanted(body.passage, body.answer, body.answer_start)
        if len(body.passage) > _LONG_PASSAGE:
            example = await scheduler.aside(partial(generator.locate, *wanted))
            return schema.Pair.of(await scheduler.question(example))
        return schema.Pair.of(await scheduler.question(wanted))

    @app.post("/api/ask", response_model=schema.Quizzes)
    async def ask(body: schema.AskRequest, request: Request) -> Response:
        """Pick answers in plain text or Markdown, and write their questions."""
        return await reply(lambda: [text_document(body.text, body.name)], body, request)

    @app.post("/api/ask-file", response_model=schema.Quizzes, openapi_extra={"requestBody": _BYTES})
    async def ask_file(options: Annotated[schema.FileOptions, Query()], request: Request) -> Response:
        """The same for a file, sent as the whole body. JSON Lines gives a quiz for each row."""
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise QgenError("Send the file itself as the body, not a form: curl --data-binary @FILE.")
        data = await request.body()

        def read() -> list[Document]:
            with reading:
                return list(parse_documents(data, options.name, options.pages))

        return await reply(read, options, request)

    @app.post("/api/export", response_class=Response, responses={200: _BYTES})
    async def export(body: schema.ExportRequest) -> Response:
        """Turn quizzes, edited or not, into a file."""
        file = await scheduler.aside(lambda: download((quiz.record() for quiz in body.quizzes), body.format))
        headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
        return Response(file.data, headers=headers, media_type="application/octet-stream")

    @app.get("/health")
    async def health() -> schema.Health:
        """Answers once the model is loaded, however busy it is."""
        return schema.Health(body_bytes=limits.body_bytes)

    async def page(request: Request) -> Response:
        name, media_type = _PAGE[request.scope["path"]]
        return Response((files("qgen.server") / "page" / name).read_bytes(), media_type=media_type)

    for path in _PAGE:
        app.add_route(path, page, include_in_schema=False)
    return app


def _quizzes_json(quizzes: list[Quiz], limits: Limits) -> str:
    if sum(len(pair.context) for quiz in quizzes for pair in quiz.pairs) > limits.reply_characters:
        message = "The reply would be too large, as each pair repeats its passage. Ask for fewer, with n."
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
    return schema.Quizzes(quizzes=[schema.Quiz.of(quiz) for quiz in quizzes]).model_dump_json()


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    """One sentence, where FastAPI would send back the whole input."""
    message = str(error) if not isinstance(error, RequestValidationError) else _invalid(error)
    return JSONResponse({"detail": message}, HTTPStatus.UNPROCESSABLE_ENTITY)


def _invalid(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid" or isinstance(error.body, bytes):
        return "The body must be JSON, sent with Content-Type: application/json."
    return f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}."
