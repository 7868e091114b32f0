"""`qgen generate`: write a question for each example."""

import shlex
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from qgen.cli.options import (
    OUTPUTS,
    PREPARED,
    Assignments,
    BatchSize,
    Config,
    Device,
    Model,
    Precision,
    leads,
    note,
    open_generator,
)
from qgen.errors import QgenError

_SHOWN = 20  # Bad examples that are named on the screen. generated.jsonl names them all.


def generate(
    model: Model = None,
    data: Annotated[Path | None, Option(metavar="DIR", help=f"Read its test split. [default: {PREPARED}]")] = None,
    input: Annotated[Path | None, Option(metavar="F", help="Read these examples instead.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. [default: beside the model]")] = None,
    beam: Annotated[int | None, Option(metavar="K", help="The beam's width.")] = None,
    n_best: Annotated[int | None, Option(metavar="N", help="List this many questions for each.")] = None,
    tokens: Annotated[bool, Option("--tokens", help="Add each token's log-probability and source span.")] = False,
    config: Config = None,
    assignments: Assignments = None,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
) -> None:
    """Write a question for each example's answer."""
    if data and input:
        raise QgenError("Give --data or --input, not both.")
    from qgen.memory import keep_freed_memory

    keep_freed_memory()
    generator = open_generator(model, config, assignments, device, precision, batch_size, beam=beam, n_best=n_best)

    from tqdm import tqdm

    from qgen.bundle import SHIPPED
    from qgen.generation import run
    from qgen.generation.lines import Lines, as_rows
    from qgen.preprocess.prepared import open_prepared
    from qgen.readers.examples import Row, input_paths, read_examples

    rows: Iterable[Row]
    if input:
        rows, inputs, total = read_examples(input, need_questions=False), input_paths(input), None
    else:
        examples = open_prepared(data or PREPARED).examples("test")
        rows, inputs, total = as_rows(examples), [], len(examples)
    out = out or (OUTPUTS if generator.path == SHIPPED else generator.path.parent)
    shown: list[str] = []
    began = time.monotonic()
    with tqdm(
        total=total,
        unit=" questions",
        disable=None if leads() else True,
        leave=False,
    ) as bar:

        def progress(chunk: Sequence[Lines]) -> None:
            bar.update(len(chunk))
            for problem in [lines.problem for lines in chunk if lines.problem][: _SHOWN - len(shown)]:
                shown.append(problem)
                note(problem)

        summary = run.generate(generator.writer, rows, [*inputs, generator.path], out, tokens, progress)
    if summary is None:
        return
    written = summary.count - summary.failed
    rate = written / (time.monotonic() - began)
    print(f"Wrote {written:,} questions to {out / 'generated.jsonl'}, {rate:.0f} a second.")
    if summary.failed:
        print(f"Examples with no question: {summary.failed:,}. Their lines are empty, and their records say why.")
    if summary.scored:
        print(f"BLEU-4: {summary.bleu:.2f}, on {summary.scored:,} questions.")
    if summary.seen:
        print(
            f"The model was trained on {summary.seen:,} of the {len(summary.passages):,} scored passages, "
            "so this score is too high."
        )
    if summary.scored:
        folder = "" if out == OUTPUTS else f" {shlex.quote(str(out))}"
        using = f" --model {shlex.quote(model)}" if model else ""
        print(f"Next: `qgen evaluate{folder}` for all the scores, or `qgen ask FILE{using}` for your own text.")
