"""Training on parses beside the questions."""

import json
import re

import pytest
import torch

import qgen
from qgen.bundle import load_bundle
from qgen.config import ModelSettings
from qgen.features.batches import source_batch
from qgen.features.windows import Window, cut_windows, encode_passage
from qgen.preprocess.prepared import open_prepared
from qgen.preprocess.preparing import prepare
from qgen.records import Parse, Span
from qgen.text.pieces import train_words
from qgen.training.checkpoints import load_checkpoint
from qgen.training.syntax import Parser, Treebank
from tests import toy

# "Long ago NAME was VERB in YEAR ."
HEADS, LABELS = (1, 4, 4, 4, 4, 4, 5, 4), ("advmod", "advmod", "name nsubj", "aux", "root", "prep", "year", "punct")


def parse_of(context):
    starts = [word.start() for word in re.finditer(r"\w+|\.", context)]
    heads = [place - place % 8 + HEADS[place % 8] for place in range(len(starts))]
    return {"context": context, "starts": starts, "heads": heads, "labels": LABELS * (len(starts) // 8)}


def prepared_with(folder, rows):
    (folder / "parses.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    files = {"train": toy.write(folder / "train.jsonl", 200, 1), "dev": toy.write(folder / "dev.jsonl", 20, 2)}
    return prepare(files | {"parses": folder / "parses.jsonl"}, folder / "data", overrides=toy.SETTINGS["compact"])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsed")
    rows = [parse_of(one.context) for one in (*toy.examples(150, 1), *toy.examples(20, 2))]
    assert prepared_with(folder, rows).parsed == 150  # Not the held-out ones, and not every training one.
    return folder / "data"


def test_a_window_gets_its_words_labels_and_the_heads_that_it_holds():
    text = "Old dogs bark loudly"
    tokenizer = train_words([text], 10)
    parsed, other = encode_passage(text, tokenizer), encode_passage("Old dogs", tokenizer)
    windows = [Window(parsed, extent, extent) for extent in (Span(1, 4), Span(0, 2))]
    windows.append(Window(other, Span(0, 2), Span(0, 1)))
    treebank = Treebank([Parse(text, [0, 4, 9, 14], [1, 2, 2, 2], ["a", "b c", "c", ""])], windows)
    syntax = treebank.batch(windows)
    assert syntax.heads.tolist() == [[1, 1, 1], [1, -1, -1], [-1, -1, -1]]
    assert syntax.parsed.int().tolist() == [[1, 1, 1], [1, 1, 0], [0, 0, 0]]
    assert syntax.labels[0].int().tolist() == [[0, 1, 1], [0, 0, 1], [0, 0, 0]]


def test_the_encoder_learns_to_parse_new_passages_and_the_model_keeps_its_size(data, trained, tmp_path):
    state = load_checkpoint(toy.train(data, tmp_path, max_steps=200, parse_weight=1) / "last.pt")
    bundle, examples = state.bundle, list(toy.examples(20, 3))
    assert bundle.network.state_dict().keys() == load_bundle(trained["compact"]).network.state_dict().keys()
    windows = list(cut_windows(examples, bundle.tokenizer, ModelSettings()))
    treebank = Treebank([Parse(**parse_of(one.context)) for one in examples], windows)
    parser, syntax = Parser(32, len(treebank.labels)), treebank.batch(windows)
    memory, _ = bundle.network.encode(source_batch(windows, bundle.lexicon), torch.zeros(20, 3))
    untrained = parser(memory, syntax).item()
    parser.load_state_dict(state.learner["parser"])
    assert parser(memory, syntax).item() < untrained / 5


def test_a_run_with_parses_resumes_to_the_same_weights(data, tmp_path):
    whole, stops = toy.train(data, tmp_path / "whole", max_steps=6), iter([False, False, True])
    toy.train(data, tmp_path / "parts", max_steps=6, should_stop=lambda: next(stops))
    parts = toy.train(data, tmp_path / "parts", resume=True)
    torch.testing.assert_close(*(load_bundle(run / "ckpt.pt").network.state_dict() for run in (whole, parts)))


GOOD = parse_of(next(toy.examples(1, 1)).context)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([], "line 2: a parse is an object"),
        (GOOD | {"heads": None}, '"heads" must be a list'),
        (GOOD | {"labels": [1]}, '"labels" must be a list with a string'),
        (GOOD | {"heads": [0]}, "differ in length"),
        (GOOD | {"starts": GOOD["starts"][::-1]}, "in order"),
        (GOOD | {"context": "Short."}, "in order"),
        (GOOD | {"heads": [len(GOOD["heads"])] * len(GOOD["heads"])}, "count words from 0"),
        (GOOD | {"labels": [" ".join(map(str, range(1001)))] * len(GOOD["heads"])}, "more than 1,000"),
    ],
)
def test_a_bad_parse_is_named(tmp_path, row, message):
    with pytest.raises(qgen.QgenError, match=message):
        prepared_with(tmp_path, [GOOD, row])


def test_parses_of_other_passages_are_refused(tmp_path):
    with pytest.raises(qgen.QgenError, match="is a training passage"):
        prepared_with(tmp_path, [GOOD | {"context": GOOD["context"] + " "}])


def test_preparing_again_without_parses_leaves_none(tmp_path):
    prepared_with(tmp_path, [GOOD])
    prepare({"train": tmp_path / "train.jsonl"}, tmp_path / "data", overwrite=True)
    assert not open_prepared(tmp_path / "data").has_parses
    assert not (tmp_path / "data" / "parses.jsonl").exists()
