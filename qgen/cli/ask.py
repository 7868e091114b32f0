"""`qgen ask`: from documents to questions and answers."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from qgen.cli.options import (
    Assignments,
    BatchSize,
    Config,
    Device,
    Model,
    Overwrite,
    Precision,
    leads,
    note,
    open_generator,
)
from qgen.errors import QgenError
from qgen.records import Document, Quiz

_STDIN = Path("-")
_BLOCK = 256  # Documents that a process takes at a time under torchrun.
_NAMED = 10  # Documents with too few pairs that are named. The rest are counted.


def ask(
    paths: Annotated[
        list[Path], Argument(metavar="FILE|DIR|-...", help="Text, Markdown, HTML, PDF, Word or JSON Lines.")
    ],
    n: Annotated[
        int | None, Option("-n", min=1, metavar="N", help="Pairs for each document. [default: all good ones]")
    ] = None,
    answer: Annotated[list[str] | None, Option(metavar="TEXT", help="Ask about this answer. Repeatable.")] = None,
    answer_start: Annotated[list[int] | None, Option(metavar="N", help="Its offset in its paragraph.")] = None,
    choices: Annotated[int | None, Option(min=2, max=10, metavar="N", help="Multiple choice, with N options.")] = None,
    min_score: Annotated[float | None, Option(min=0, max=1, metavar="S", help="Keep pairs that score this.")] = None,
    pages: Annotated[str | None, Option(metavar="41-58", help="The part of a PDF to read.")] = None,
    format: Annotated[str | None, Option(metavar="FORMAT", help="text, jsonl, csv, squad, beir, anki or gift.")] = None,
    out: Annotated[Path | None, Option(metavar="F", help="Write here; its name can tell the format.")] = None,
    overwrite: Overwrite = False,
    model: Model = None,
    config: Config = None,
    assignments: Assignments = None,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
) -> None:
    """Write questions and answers about documents."""
    from qgen.readers.documents import find_files
    from qgen.storage import refuse_overwriting_inputs
    from qgen.writers import exports

    if len(answer_start or ()) > len(answer or ()):
        raise QgenError("Each --answer-start needs an --answer, in the same order.")
    format = format.lower() if format else None
    files = list(chain.from_iterable([path] if path == _STDIN else find_files([path]) for path in paths))
    generator = open_generator(model, config, assignments, device, precision, batch_size)
    if out:
        refuse_overwriting_inputs(exports.export_paths(out, format), [*files, generator.path])

    from qgen.distributed import joined_team
    from qgen.quiz.given import Given, quizzes_about

    tally = _Tally(None if answer else n)
    documents = tally.read(files, pages)
    with joined_team(generator.writer.compute.device) as team:
        if team.size > 1 and (answer or _STDIN in files):
            raise QgenError("Under torchrun, `qgen ask` takes neither --answer nor standard input.")
        if answer:
            given = [Given(*one) for one in zip_longest(answer, answer_start or ())]
            quizzes = quizzes_about(documents, given, generator.writer, choices or 0, note)
        else:
            work = partial(generator.quizzes, n=n, min_score=min_score, choices=choices or 0)
            quizzes = team.spread(work, documents, _BLOCK)
        if not team.leads:
            list(quizzes)
        elif out:
            exports.export(tally.watch(quizzes), out, format, overwrite)
            note(f"Wrote {tally.pairs:,} pairs to {out}.")
        else:
            exports.write_quizzes(tally.watch(quizzes), format or "text", sys.stdout)
    if tally.failed and leads():
        note(f"error: {tally.failed:,} of {tally.failed + tally.done:,} documents could not be used; see above.")
        raise Exit(2)


@dataclass
class _Tally:
    """Names each document that fails or falls short, and lets the rest go on."""

    wanted: int | None
    done: int = 0
    failed: int = 0
    short: int = 0
    pairs: int = 0

    def fail(self, error: QgenError | str) -> None:
        self.failed += 1
        note(f"error: {error}")

    def read(self, files: Sequence[Path], pages: str | None) -> Iterator[Document]:
        from qgen.readers.documents import parse_documents, read_documents
        from qgen.readers.limits import FILE_BYTES

        for path in files:
            try:
                if path != _STDIN:
                    yield from read_documents(path, pages, self.fail)
                elif len(data := sys.stdin.buffer.read(FILE_BYTES + 1)) > FILE_BYTES:
                    raise QgenError(f"stdin: more than the limit of {FILE_BYTES:,} bytes. Save it as a file.")
                else:
                    yield from parse_documents(data, "stdin", pages, self.fail)
            except QgenError as error:
                self.fail(error)

    def watch(self, quizzes: Iterable[Quiz]) -> Iterator[Quiz]:
        from tqdm import tqdm

        for quiz in tqdm(quizzes, unit=" documents", disable=None, leave=False, delay=1):
            name, count = quiz.document.name, len(quiz.pairs)
            self.pairs += count
            if quiz.document.unread:
                note(f"{name}: {quiz.document.unread}")
            if quiz.problem:
                self.fail(f"{name}: {quiz.problem}")
            else:
                self.done += 1
                if count < (self.wanted or 1):
                    self.short += 1
                    if self.short <= _NAMED:
                        held = f"{count} good pair{'s' * (count != 1)}"
                        note(f"{name}: the text held {held}. A lower --min-score lets weaker ones through.")
            yield quiz
        if self.short > _NAMED:
            note(f"In all, {self.short:,} of {self.done:,} documents held fewer than {self.wanted or 1}.")
        if self.failed and not self.done:
            raise Exit(2)  # Each cause has been named, and there is nothing to write.
