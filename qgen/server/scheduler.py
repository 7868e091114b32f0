"""Shares one model among requests: single questions in batches, and documents in turns."""

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from starlette.requests import ClientDisconnect

from qgen.generator import Generator
from qgen.records import Document, Example, Pair, Quiz
from qgen.server.gate import busy
from qgen.server.limits import Limits
from qgen.server.workers import Wanted, Workers, write_batch, write_in_worker

Result = TypeVar("Result")
_BATCH = 64
_BUSY = 4  # Questions in a batch that make the workers worth their memory.
_LINGER = 0.01  # Seconds that a batch waits for the clients who were in the last one.


class Turns:
    """A lock that goes to its waiters in order, except that an urgent one goes next."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._line: deque[int] = deque()  # Its first thread holds the lock.

    @contextmanager
    def held(self, urgent: bool = False) -> Iterator[None]:
        with self._changed:
            self._line.insert(1 if urgent else len(self._line), threading.get_ident())
            self._changed.wait_for(self._is_mine)
        try:
            yield
        finally:
            with self._changed:
                self._line.popleft()
                self._changed.notify_all()

    def give_way(self) -> None:
        """Go to the back of the line, and return when the lock comes round again."""
        with self._changed:
            self._line.rotate(-1)
            self._changed.notify_all()
            self._changed.wait_for(self._is_mine)

    def _is_mine(self) -> bool:
        return self._line[0] == threading.get_ident()


class Scheduler:
    """Only one of its threads runs the model at a time, since each already uses every core."""

    def __init__(self, generator: Generator, limits: Limits, workers: Workers | None) -> None:
        self._generator = generator
        self._limits = limits
        self._workers = workers
        self._turns = Turns()
        self._question_thread = ThreadPoolExecutor(1)
        self._document_threads = ThreadPoolExecutor(limits.documents)
        self._documents = 0
        self._waiting: list[tuple[Wanted | Example, asyncio.Future[Pair]]] = []
        self._running: dict[asyncio.Task[None], int] = {}  # Each batch being written, and its size.
        self._batches: asyncio.Task[None] | None = None
        self._expected = 1
        self._all_here = asyncio.Event()

    async def question(self, wanted: Wanted | Example) -> Pair:
        """Its question, written with whichever others are waiting."""
        if len(self._waiting) >= self._limits.questions:
            raise busy()
        reply = asyncio.get_running_loop().create_future()
        self._waiting.append((wanted, reply))
        if len(self._waiting) >= self._expected:
            self._all_here.set()
        if self._batches is None or self._batches.done():
            self._batches = asyncio.create_task(self._form_batches())
        return await reply

    @property
    def _lanes(self) -> int:
        """How many batches can be written at once."""
        return self._workers.count if self._workers and self._workers.ready else 1

    def _share(self) -> int:
        """A lane's part of all the questions under way."""
        return min(-(-(len(self._waiting) + sum(self._running.values())) // self._lanes), _BATCH)

    async def _form_batches(self) -> None:
        while self._waiting:
            while len(self._running) >= self._lanes:
                await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            # Otherwise the first client back would get a batch to itself, and the rest would wait for it.
            if len(self._waiting) < self._expected:
                self._all_here.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._all_here.wait(), _LINGER)
            size = max(self._share(), self._expected)
            batch, self._waiting = self._waiting[:size], self._waiting[size:]
            self._running[asyncio.create_task(self._answer(batch))] = len(batch)
            if self._workers and len(batch) >= _BUSY:
                self._workers.start()

    async def _answer(self, batch: list[tuple[Wanted | Example, asyncio.Future[Pair]]]) -> None:
        try:
            results = await self._write([wanted for wanted, _ in batch])
        except Exception as error:
            results = [error] * len(batch)
        self._expected = self._share()
        del self._running[asyncio.current_task()]  # type: ignore[arg-type]
        for (_, reply), result in zip(batch, results, strict=True):
            if reply.cancelled():
                continue
            if isinstance(result, Exception):
                reply.set_exception(result)
            else:
                reply.set_result(result)

    async def _write(self, batch: list[Wanted | Example]) -> list[Pair | Exception]:
        def write_here() -> list[Pair | Exception]:
            with self._turns.held(urgent=True):
                return write_batch(self._generator, batch)

        loop = asyncio.get_running_loop()
        if self._workers and self._workers.ready:
            try:
                return await loop.run_in_executor(self._workers.ready, write_in_worker, batch)
            except BrokenExecutor:
                self._workers.close()  # One was killed, perhaps for memory, so go on without them.
        return await loop.run_in_executor(self._question_thread, write_here)

    async def quizzes(
        self,
        read: Callable[[], list[Document]],
        gone: Callable[[], Awaitable[object]],
        n: int | None,
        min_score: float | None,
        choices: int,
    ) -> list[Quiz]:
        """Quizzes on the documents that `read` returns. The work stops if `gone` returns first."""
        abandoned = threading.Event()

        def pause() -> None:
            self._turns.give_way()
            if abandoned.is_set():
                raise ClientDisconnect

        def write() -> list[Quiz]:
            documents = read()
            with self._turns.held():
                written = self._generator.quizzes(documents, n, min_score=min_score, choices=choices, pause=pause)
                return list(written)

        watcher = asyncio.ensure_future(gone())
        watcher.add_done_callback(lambda _: abandoned.set())
        try:
            return await self.aside(write)
        finally:
            watcher.cancel()

    async def aside(self, work: Callable[[], Result]) -> Result:
        """Do slow work where it holds up no other request. It counts as a document under way."""
        if self._documents >= self._limits.documents:
            raise busy()
        self._documents += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._document_threads, work)
        finally:
            self._documents -= 1
