import os
import resource
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
import torch

from qgen import QgenError
from qgen.bundle import load_bundle
from qgen.preprocess.preparing import prepare
from qgen.training.checkpoints import load_checkpoint
from tests import toy

SETTINGS = {"max_steps": 60, "validate_every": 10, "log_every": 2, "scheduled_sampling": 50}


def command(data, out, settings=SETTINGS, launcher=()):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    where = ["--data", data, "--out", out, "--device", "cpu", "--precision", "float32"]
    return [sys.executable, *launcher, "-m", "qgen", "train", *where, "--resume", *options]


def weights(out):
    return load_checkpoint(out / "last.pt").bundle.network.state_dict(), load_bundle(
        out / "ckpt.pt"
    ).network.state_dict()


def assert_same_run(out, expected):
    torch.testing.assert_close(weights(out), weights(expected), rtol=0, atol=0)
    steps = [row["step"] for row in toy.metrics(out)]
    assert steps == sorted(set(steps))
    assert steps[-1] == 60


def wait_until_under_way(process, out):
    path = out / "metrics.jsonl"
    while process.poll() is None and not (path.exists() and path.read_text().count("\n") >= 7):
        time.sleep(0.005)


@pytest.fixture(scope="module")
def unbroken(prepared, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    subprocess.run(command(prepared["compact"], out), check=True)
    return out


def test_a_run_stopped_again_and_again_ends_with_the_same_weights(prepared, tmp_path):
    expected = toy.train(prepared["compact"], tmp_path / "whole", **SETTINGS)
    steps = count(1)
    for _ in range(5):
        toy.train(prepared["compact"], tmp_path / "parts", True, should_stop=lambda: next(steps) % 13 == 0, **SETTINGS)
    assert_same_run(tmp_path / "parts", expected)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signalled_run_resumes_to_the_same_weights(prepared, unbroken, tmp_path, number):
    with subprocess.Popen(command(prepared["compact"], tmp_path)) as process:
        wait_until_under_way(process, tmp_path)
        process.send_signal(number)
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    if number != signal.SIGKILL:
        assert load_checkpoint(tmp_path / "last.pt").position.step == toy.metrics(tmp_path)[-1]["step"]
    (tmp_path / ".last.pt.0.partial").write_bytes(b"half a save")
    with (tmp_path / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"step": 1')
    subprocess.run(command(prepared["compact"], tmp_path), check=True)
    assert_same_run(tmp_path, unbroken)
    assert not list(tmp_path.glob(".*.partial"))


def test_a_full_disk_leaves_the_earlier_checkpoints_whole(prepared, tmp_path):
    toy.train(prepared["compact"], tmp_path, max_steps=10)
    before = {name: (tmp_path / name).read_bytes() for name in ("last.pt", "ckpt.pt")}
    done = subprocess.run(
        command(prepared["compact"], tmp_path, {"max_steps": 20}),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "could not be written" in done.stderr and "Traceback" not in done.stderr
    assert before == {name: (tmp_path / name).read_bytes() for name in before}


def test_resuming_with_other_settings_or_data_names_the_difference(prepared, tmp_path):
    out = toy.train(prepared["compact"], tmp_path / "run", max_steps=2)
    with pytest.raises(QgenError, match=r"train\.dropout was 0\.\d+ and is now 0\.5"):
        toy.train(prepared["compact"], out, resume=True, dropout=0.5)
    prepare({"train": toy.write(tmp_path / "other.jsonl", 30, seed=9)}, tmp_path / "other")
    with pytest.raises(QgenError, match="other data"):
        toy.train(tmp_path / "other", out, resume=True)


def test_a_finished_run_goes_on_only_with_a_larger_budget(prepared, tmp_path):
    toy.train(prepared["compact"], tmp_path, max_steps=2)
    assert toy.metrics(toy.train(prepared["compact"], tmp_path, resume=True))[-1]["step"] == 2
    assert toy.metrics(toy.train(prepared["compact"], tmp_path, resume=True, max_steps=5))[-1]["step"] == 5


def test_two_processes_reach_the_weights_of_one_with_uneven_batches(prepared, tmp_path):
    # 400 examples in batches of 21 leave a last batch of 1, so the second process has nothing to learn from.
    settings = {
        "max_steps": 24,
        "batch_size": 21,
        "dropout": 0,
        "piece_dropout": 0,
        "optimizer": "sgd",
        "learning_rate": 0.1,
    }
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", *toy.loopback()]
    in_parts = settings | {"most_positions": 200}
    subprocess.run(command(prepared["compact"], tmp_path / "two", in_parts, launcher), check=True)
    toy.train(prepared["compact"], tmp_path / "one", **settings)
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), rtol=0, atol=1e-4)
    losses = [[row["loss"] for row in toy.metrics(tmp_path / name)] for name in ("one", "two")]
    assert losses[0] == pytest.approx(losses[1], abs=1e-3)


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the workers in /proc.")
def test_a_killed_worker_ends_the_job_and_it_resumes_to_the_same_weights(prepared, tmp_path):
    def two_processes(name):
        launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", *toy.loopback()]
        return command(prepared["compact"], tmp_path / name, launcher=launcher)

    with subprocess.Popen(two_processes("killed")) as process:
        wait_until_under_way(process, tmp_path / "killed")
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(workers[-1]), signal.SIGKILL)
    assert process.returncode
    assert not load_checkpoint(tmp_path / "killed" / "last.pt").position.finished
    for name in ("killed", "whole"):
        subprocess.run(two_processes(name), check=True)
    assert_same_run(tmp_path / "killed", tmp_path / "whole")
