import json
import shutil
from pathlib import Path

import pytest
import torch

import qgen
from qgen.bundle import SHIPPED
from qgen.decoding.forcing import fit_questions
from qgen.preprocess.prepared import open_prepared
from tests import toy

STORED = sorted((Path(__file__).parent / "stored").glob("format-*/*"))


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_what_earlier_releases_stored_still_opens_whole(folder, tmp_path):
    examples = open_prepared(folder / "data").examples("test")
    writer = qgen.load(folder / "run").writer
    expected = [json.loads(line) for line in (folder / "run" / "generated.jsonl").read_text().splitlines()]
    # The questions that it wrote then must be as likely now, with their end token, however search has changed.
    questions = [writer.bundle.tokenizer.encode(row["question"]).keys for row in expected]
    fits = fit_questions(
        list(writer.windows(examples)), questions, writer.bundle, writer.compute, writer.settings.style
    )
    assert [fit.log_probability for fit in fits] == pytest.approx(
        [row["log_probability"] for row in expected], abs=1e-3
    )
    assert all(question.text.endswith("?") for question, *_ in writer.write(examples))
    shutil.copytree(folder / "run", tmp_path / "run")
    steps = toy.metrics(folder / "run")[-1]["step"] + 2
    assert toy.metrics(toy.train(folder / "data", tmp_path / "run", resume=True, max_steps=steps))[-1]["step"] == steps


def test_both_presets_have_a_stored_sample():
    assert {folder.name for folder in STORED} == {"compact", "paper"}


def test_the_shipped_model_is_at_most_30_megabytes():
    assert SHIPPED.stat().st_size <= 30_000_000


def flip_a_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes(byte ^ 1 for byte in data[middle : middle + 200]) + data[middle + 200 :]


@pytest.mark.parametrize("damage", [flip_a_bit, lambda data: data[:-100], lambda data: b"", lambda data: b"text"])
def test_a_damaged_model_is_refused(trained, tmp_path, damage):
    (tmp_path / "m.pt").write_bytes(damage(trained["compact"].read_bytes()))
    with pytest.raises(qgen.QgenError, match="damaged"):
        qgen.load(tmp_path / "m.pt")


def test_loading_runs_no_code_from_the_file(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"kind": "qgen model", "format": 1, "settings": Touches()}, tmp_path / "m.pt")
    with pytest.raises(qgen.QgenError, match="not a qgen model"):
        qgen.load(tmp_path / "m.pt")
    assert not (tmp_path / "ran").exists()


def test_training_state_given_as_a_model_points_to_the_model(trained):
    with pytest.raises(qgen.QgenError, match=r"ckpt\.pt"):
        qgen.load(trained["compact"].with_name("last.pt"))


def test_newer_formats_are_refused_by_name(prepared, tmp_path):
    torch.save({"kind": "qgen model", "format": 99}, tmp_path / "m.pt")
    torch.save({"kind": "qgen training state", "format": 99}, tmp_path / "last.pt")
    (tmp_path / "prepared.json").write_text('{"format": 99}')
    for kind, attempt in {
        "model": lambda: qgen.load(tmp_path / "m.pt"),
        "training state": lambda: toy.train(prepared["compact"], tmp_path, resume=True),
        "prepared data": lambda: open_prepared(tmp_path),
    }.items():
        with pytest.raises(qgen.QgenError, match=f"{kind} has format version 99"):
            attempt()
