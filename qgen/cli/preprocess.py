"""`qgen preprocess`: prepare examples for training."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from qgen.cli.options import PREPARED, Assignments, Config, Overwrite, note
from qgen.errors import QgenError

if TYPE_CHECKING:
    from qgen.preprocess.preparing import Report

_SHOWN = 5  # Bad examples that are named on the screen.


def preprocess(
    train: Annotated[Path | None, Option(metavar="F", help="Training examples. [default: the sample]")] = None,
    dev: Annotated[Path | None, Option(metavar="F", help="Validation. [default: passages held out]")] = None,
    test: Annotated[Path | None, Option(metavar="F", help="The test. [default: half of --dev]")] = None,
    teacher: Annotated[Path | None, Option(metavar="F", help="More examples, written by a program.")] = None,
    parses: Annotated[Path | None, Option(metavar="F", help="Training passages' parses, to learn from.")] = None,
    dataset: Annotated[str | None, Option(metavar="squad", help="Download SQuAD 1.1 and use it.")] = None,
    split: Annotated[str | None, Option(metavar="standard|du", help="du tests on --train's first 44 articles.")] = None,
    preset: Annotated[str, Option(metavar="compact|paper", help="Which model to prepare for.")] = "compact",
    vectors: Annotated[str | None, Option(metavar="F|hf:NAME", help="A GloVe file, or a hub model's table.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = PREPARED,
    overwrite: Overwrite = False,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Check and split examples, and learn their vocabulary."""
    from qgen.config import gather_overrides
    from qgen.preprocess.download import fetch_squad
    from qgen.preprocess.preparing import prepare

    overrides = gather_overrides(config, assignments or (), {"data.split": split, "data.vectors": vectors})
    if dataset:
        if dataset.lower() != "squad" or train or dev:
            raise QgenError("--dataset takes only squad, and stands in place of --train and --dev.")
        train, dev = fetch_squad(note)
    given = {"train": train, "dev": dev, "test": test, "teacher": teacher, "parses": parses}
    files = {name: path for name, path in given.items() if path}
    if not files:
        note("No --train was given, so this prepares the small model-written sample that ships with qgen.")
    _print_report(prepare(files, out, preset.lower(), overrides, overwrite, note), out)
    print("Next: qgen train" + ("" if out == PREPARED else f" --data {shlex.quote(str(out))}"))


def _print_report(report: "Report", out: Path) -> None:
    from qgen.preprocess.prepared import SET_ASIDE

    print(f"{'split':<7}{'examples':>10}{'passages':>10}   pieces in a passage, and a question (median/longest)")
    for name, split in report.splits.items():
        lengths = (f"{median}/{longest}" for median, longest in (split.passage_length, split.question_length))
        print(f"{name:<7}{split.examples:>10,}{split.passages:>10,}   {', '.join(lengths)}")
    borrowed = f", {report.with_vectors:,} with borrowed vectors" if report.with_vectors else ""
    print(f"Vocabulary: {report.vocabulary_size:,}{borrowed}.")
    if report.parsed:
        print(f"Training passages with a parse: {report.parsed:,}.")
    for repair, count in report.repairs.most_common():
        print(f"Repaired: {repair}: {count:,}.")
    if report.unanswerable:
        print(f"Left out as unanswerable: {report.unanswerable:,}.")
    if report.held_out:
        print(f"Left out of the teacher's, since their passages are held out: {report.held_out:,}.")
    if report.set_aside:
        print(f"Set aside in {out / SET_ASIDE}: {len(report.set_aside):,}.")
        for bad in report.set_aside[:_SHOWN]:
            print(f"  {bad['place']}: {bad['problem']}")
    print(f"Wrote {out}.")
