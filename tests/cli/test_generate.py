import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import toy

FILES = ("generated.txt", "golden.txt", "src.txt", "generated.jsonl")


def read(folder):
    return [(Path(folder) / name).read_text("utf-8").splitlines() for name in FILES]


def write_rows(rows):
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "in.jsonl"


def test_the_three_bare_commands_fine_tune_the_shipped_model_on_the_sample(cli):
    assert cli("preprocess")[1].splitlines()[-1] == "Next: qgen train"
    status, out, err = cli("train")
    assert (status, out.splitlines()[-1]) == (0, "Next: qgen generate --model ckpt.pt")
    assert "Fine-tuning the shipped model" in err
    status, out, _ = cli("generate", "--model", "ckpt.pt")
    assert "BLEU-4" in out and out.splitlines()[-1].startswith("Next:")
    assert [len(lines) for lines in read("outputs")] == [20] * 4
    assert json.loads(cli("evaluate", "--json")[1])["bleu_4"] > 15


def test_the_four_files_hold_a_line_for_each_example_in_order(cli, prepared, trained):
    cli(
        "generate",
        "--model",
        trained["compact"],
        "--data",
        prepared["compact"],
        "--out",
        "o",
        "--n-best",
        2,
        "--tokens",
    )
    generated, golden, source, records = read("o")
    for index, example in enumerate(list(toy.examples(60, seed=2))[30:]):
        record = json.loads(records[index])
        assert (record["id"], record["answer"], record["answer_start"]) == (
            example.id,
            example.answer,
            example.answer_start,
        )
        assert golden[index] == example.question.lower().replace("?", " ?")
        assert generated[index] == record["question"].lower().replace("?", " ?")
        assert source[index].endswith(f"in {example.answer} .") and source[index].count("long ago") == 1
        assert len(record["n_best"]) == 2
        assert sum(token["log_probability"] for token in record["tokens"]) == pytest.approx(
            record["log_probability"], abs=1e-4
        )


def test_it_says_how_many_scored_passages_the_model_was_trained_on(cli, trained):
    rows = toy.write(Path("a.jsonl"), 5, seed=1).read_text() + toy.write(Path("b.jsonl"), 3, seed=8).read_text()
    Path("in.jsonl").write_text(rows)
    assert (
        "trained on 5 of the 8 scored passages"
        in cli("generate", "--model", trained["compact"], "--input", "in.jsonl", "--out", "o")[1]
    )


def test_bad_rows_and_line_breaks_shift_no_line(cli):
    rows = [
        {"context": "Ann\u2028Lee sang\nin Rome.\x85", "answer": "Ann\u2028Lee", "question": "Who\nsang\u2029there?"},
        {"context": "Ann sang.", "answer": "Bob", "question": "Who sang?"},
        {"context": "The dam opened in 1936.", "answer": "1936", "question": "When did the dam open?"},
    ]
    status, _, err = cli("generate", "--input", write_rows(rows))
    generated, golden, _, records = files = read("outputs")
    assert (status, [len(lines) for lines in files]) == (0, [3] * 4)
    assert (generated[1], golden[2]) == ("", "when did the dam open ?")
    assert '"Bob"' in json.loads(records[1])["error"] and '"Bob"' in err


def test_a_far_answer_and_a_long_one_get_their_own_questions(cli):
    far = "Nothing happened on that day. " * 2400 + "The Zorbian bridge was opened in 1936."
    long = " ".join(["the quiet river ran past"] * 30)
    rows = [{"context": far, "answer": "1936"}, {"context": f"The poet Quill wrote that {long}.", "answer": long}]
    cli("generate", "--input", write_rows(rows))
    first, second = map(json.loads, read("outputs")[3])
    assert "Zorbian" in first["question"]
    assert "Quill" in second["question"] and second["answer"] == long


def test_it_replaces_its_own_files_and_no_one_elses(cli):
    path = write_rows([{"context": "The dam opened in 1936.", "answer": "1936"}])
    assert cli("generate", "--input", path)[0] == cli("generate", "--input", path)[0] == 0
    Path("golden.txt").write_text("mine")
    assert cli("generate", "--input", path, "--out", ".")[0] == 2
    assert Path("golden.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train"], "Run `qgen preprocess` first"),
        (["generate", "--model", "none.pt"], "no such model"),
        (["generate", "--device", "tpu"], 'no device "tpu"'),
        (["generate", "--input", "none.csv"], "none.csv"),
        (["preprocess", "--preset", "huge"], 'no preset "huge"'),
        (["preprocess", "--config", "none.toml"], "none.toml"),
    ],
)
def test_a_mistake_ends_with_one_message_and_status_2(cli, arguments, message):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert err.splitlines()[-1].startswith("error: ") and message in err


def test_a_path_with_accents_works_under_the_c_locale(trained, tmp_path):
    path = toy.write(tmp_path / "mes données.jsonl", 3, seed=5)
    command = [sys.executable, "-m", "qgen", "generate", "--model", trained["compact"], "--input", path, "--out", "é"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}, check=True)
    assert len(read(tmp_path / "é")[0]) == 3


def test_two_processes_write_the_questions_of_one(cli, trained):
    toy.write(Path("in.jsonl"), 41, seed=5)
    options = ["generate", "--model", trained["compact"], "--input", "in.jsonl", "--out"]
    cli(*options, "one")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *toy.loopback()]
    subprocess.run([*launcher, "-m", "qgen", *options, "two"], check=True)
    assert read("two")[:3] == read("one")[:3]


@pytest.mark.parametrize(
    "name", ["piaf/piaf-v1.0", "xquad/xquad.ar", "xquad/xquad.de", "xquad/xquad.th", "xquad/xquad.zh"]
)
def test_another_language_goes_through_with_no_example_lost_or_character_broken(cli, real_data, name):
    cli("preprocess", "--train", real_data / f"{name}.json.gz", "--set", "width=16", "--set", "embedding_width=16")
    counts = [len(Path(f"data/prepared/{split}.jsonl").read_bytes().splitlines()) for split in ("train", "dev", "test")]
    assert sum(counts) == (3835 if "piaf" in name else 1190)
    cli("train", "--max-steps", 3, "--set", "validation_size=4", "--set", "max_length=12")
    cli("generate", "--model", "ckpt.pt")
    generated = read("outputs")[0]
    assert len(generated) == counts[2] and all(generated) and "\ufffd" not in "".join(generated)
    signature = json.loads(cli("evaluate", "--json")[1])["signature"]
    assert ("char" in signature) == name.endswith(("th", "zh"))
