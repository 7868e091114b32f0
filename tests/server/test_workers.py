"""Single questions in other processes."""

import asyncio
import multiprocessing
import subprocess
import sys
import time
from contextlib import closing

import qgen
from qgen.server.limits import Limits
from qgen.server.scheduler import Scheduler
from qgen.server.workers import Wanted, Workers
from tests import toy

WANTED = [Wanted(one.context, one.answer, one.answer_start) for one in toy.examples(16, seed=3)]


def test_workers_start_when_busy_write_the_same_questions_and_are_not_missed_when_killed(trained, monkeypatch):
    generator = qgen.load(trained["compact"], settings={"max_length": 4})
    expected = [generator.question(*wanted).question for wanted in WANTED]
    workers = Workers(generator)
    workers.count = 2

    async def scenario():
        scheduler = Scheduler(generator, Limits(), workers)

        async def ask_all():
            requests = map(scheduler.question, [*WANTED, Wanted("Some text.", "absent", None)])
            *pairs, error = await asyncio.gather(*requests, return_exceptions=True)
            assert [pair.question for pair in pairs] == expected
            assert isinstance(error, qgen.QgenError)

        await scheduler.question(WANTED[0])
        assert not multiprocessing.active_children()
        await ask_all()
        deadline = time.monotonic() + 120
        while not workers.ready and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        with monkeypatch.context() as patched:
            patched.delattr("qgen.server.scheduler.write_batch")  # So that only the workers can write.
            await ask_all()
        for process in multiprocessing.active_children():
            process.kill()
        await ask_all()
        assert not workers.ready

    with closing(workers):
        asyncio.run(scenario())


def test_a_killed_server_leaves_no_worker(trained):
    program = (
        "import os, sys, qgen; from qgen.server.workers import Workers;"
        "workers = Workers(qgen.load(sys.argv[1])); workers.count = 2; workers.start(); workers._starting.join();"
        "print(workers.ready.submit(abs, -7).result(), flush=True); os._exit(0)"
    )
    # The workers share its stdout, which ends only when the last of them has.
    ended = subprocess.run([sys.executable, "-c", program, trained["compact"]], capture_output=True, timeout=120)
    assert ended.stdout.strip() == b"7"
