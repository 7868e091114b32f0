"""The options that several commands share, and how they print."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from qgen.generator import Generator

PREPARED, OUTPUTS = Path("data/prepared"), Path("outputs")

Model = Annotated[str | None, Option(metavar="MODEL", help="A ckpt.pt. [default: the shipped model]")]
Config = Annotated[Path | None, Option(metavar="F", help="A TOML file of settings.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting, such as train.dropout=0.2.")
]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[str, Option(metavar="P", help="auto, float32 or bfloat16.")]
BatchSize = Annotated[int | None, Option(min=1, metavar="N", help="Examples in a batch.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what --out already holds.")]


def leads() -> bool:
    """Whether this is the one process, of those that torchrun started, that prints."""
    return os.environ.get("RANK", "0") == "0"


def note(message: str) -> None:
    """Print to stderr, above any progress bar."""
    from tqdm import tqdm

    if leads():
        tqdm.write(message, file=sys.stderr)


def open_generator(
    model: str | None,
    config: Path | None = None,
    assignments: list[str] | None = None,
    device: str = "auto",
    precision: str = "auto",
    batch_size: int | None = None,
    **flags: int | None,
) -> "Generator":
    from qgen.config import gather_overrides

    settings = gather_overrides(config, assignments or (), flags)
    # Importing torch makes a great many objects that live for ever. Searching them for garbage, then and at exit,
    # would take as long as asking about a paragraph.
    gc.disable()
    from qgen.generator import load

    gc.freeze()
    gc.enable()
    # A thread takes the interpreter back after every tensor operation, and would wait 5 ms for each.
    sys.setswitchinterval(1e-4)
    generator = load(model, device=device, precision=precision, batch_size=batch_size, settings=settings)
    if model is None:
        note("Using the model that ships with qgen (English). Pass --model for another.")
    return generator
