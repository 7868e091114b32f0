"""Single questions are written here: in the server's process or, once it is busy, in a process for each core."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import torch

from qgen.bundle import pack, unpack
from qgen.config import SearchSettings
from qgen.decoding.writer import QuestionWriter
from qgen.devices import Compute
from qgen.errors import QgenError
from qgen.generator import Generator
from qgen.memory import keep_freed_memory
from qgen.records import Example, Pair

_MOST = 4  # Processes. Each holds torch and the model.
_own: Generator  # In a worker.


class Wanted(NamedTuple):
    passage: str
    answer: str
    answer_start: int | None


def write_batch(generator: Generator, batch: Sequence[Wanted | Example]) -> list[Pair | Exception]:
    """An answer that cannot be found fails alone."""
    found: list[Example | QgenError] = []
    for item in batch:
        try:
            found.append(item if isinstance(item, Example) else generator.locate(*item))
        except QgenError as error:
            found.append(error)
    pairs = iter(list(generator.questions([entry for entry in found if isinstance(entry, Example)])))
    return [next(pairs) if isinstance(entry, Example) else entry for entry in found]


def write_in_worker(batch: Sequence[Wanted | Example]) -> list[Pair | Exception]:
    return write_batch(_own, batch)


class Workers:
    """Small batches spend so long in the interpreter that two threads write only a third more than one."""

    def __init__(self, generator: Generator) -> None:
        self._generator, self._cores = generator, torch.get_num_threads()
        self.count = min(self._cores, _MOST) if generator.writer.compute.device.type == "cpu" else 1
        self.ready: ProcessPoolExecutor | None = None
        self._starting = threading.Thread(target=self._start)

    def start(self) -> None:
        """Return at once, and set `ready` some seconds later. Only the first call does anything."""
        if self.count > 1 and not self._starting.ident:
            self._starting.start()

    def close(self) -> None:
        if self._starting.ident:
            self._starting.join()
        pool, self.ready = self.ready, None
        if pool:
            pool.shutdown(cancel_futures=True)

    def _start(self) -> None:
        writer = self._generator.writer
        model = pickle.dumps(pack(writer.bundle))  # Not its file, which training may have replaced since.
        given = (model, self._generator.path, writer.settings, writer.compute, max(self._cores // self.count, 1))
        pool = ProcessPoolExecutor(self.count, multiprocessing.get_context("spawn"), _become_worker, given)
        wait([pool.submit(int) for _ in range(self.count)])  # It starts a process for each job that finds none idle.
        self.ready = pool


def _become_worker(model: bytes, path: Path, settings: SearchSettings, compute: Compute, cores: int) -> None:
    global _own
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the server ends its own.
    threading.Thread(target=_end_with_server, daemon=True).start()
    keep_freed_memory()
    gc.freeze()
    torch.set_num_threads(cores)
    bundle = unpack(pickle.loads(model))
    bundle.network.lay_out_for_search()
    _own = Generator(QuestionWriter(bundle, settings, compute), path)


def _end_with_server() -> None:
    """Even a server that is killed leaves no process behind."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
