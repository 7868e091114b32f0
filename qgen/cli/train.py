"""`qgen train`: train a model on prepared data."""

import shlex
import signal
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from qgen.cli.options import (
    OUTPUTS,
    PREPARED,
    Assignments,
    BatchSize,
    Config,
    Device,
    Overwrite,
    Precision,
    leads,
    note,
)


def train(
    data: Annotated[Path, Option(metavar="DIR", help="Prepared data.")] = PREPARED,
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder.")] = OUTPUTS,
    init: Annotated[str | None, Option(metavar="MODEL", help="Fine-tune this; default is the shipped one.")] = None,
    max_minutes: Annotated[float | None, Option(min=1e-3, metavar="M", help="A budget in minutes.")] = None,
    max_steps: Annotated[int | None, Option(min=1, metavar="N", help="A budget in steps.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from last.pt, if there is one.")] = False,
    overwrite: Overwrite = False,
    seed: Annotated[int | None, Option(metavar="N", help="The random seed.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
) -> None:
    """Train a model, or fine-tune one."""
    from qgen.config import gather_overrides

    flags = {
        "init": init,
        "max_minutes": max_minutes,
        "max_steps": max_steps,
        "seed": seed,
        "batch_size": batch_size,
    }
    overrides = gather_overrides(config, assignments or (), flags)

    import torch
    from tqdm import tqdm

    from qgen.devices import choose_compute
    from qgen.memory import keep_freed_memory
    from qgen.training import run
    from qgen.training.checkpoints import BEST
    from qgen.training.journal import Status

    torch.set_flush_denormal(True)  # Tiny gradients otherwise slow some CPUs many times over.
    keep_freed_memory()
    compute = choose_compute(device, precision, training=True)
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: received.append(number))
    layout = "{percentage:3.0f}%|{bar}| {desc}"
    with tqdm(total=1, bar_format=layout, disable=None if leads() else True, leave=False) as bar:

        def listen(event: Status | str) -> None:
            if isinstance(event, str):
                note(event)
                return
            bar.n = event.spent
            bar.set_description_str(
                f"step {event.step}, loss {event.loss:.3f}, {event.examples_per_second:.0f} examples/s, "
                f"{tqdm.format_interval(event.seconds_left)} left"
            )

        position = run.train(run.Job(data, out, overrides, resume, overwrite), compute, listen, lambda: bool(received))
    if not position.finished:
        note(f"Stopped and saved at step {position.step}. Run the same command with --resume to go on.")
        raise Exit(128 + (received[0] if received else signal.SIGTERM))
    if leads():
        if not position.best_step:
            note("Fine-tuning did not improve on validation, so the model is the one that it began with.")
        print(f"Trained for {position.step} steps. The best model, from step {position.best_step}, is {out / BEST}.")
        model = BEST if out == OUTPUTS else str(out / BEST)
        print(
            f"Next: qgen generate --model {shlex.quote(model)}"
            + ("" if data == PREPARED else f" --data {shlex.quote(str(data))}")
        )
