"""Copying a word in another form, on made-up verbs: "Ann blorped" is asked with "did Ann blorp"."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import qgen
from qgen.config import ModelSettings
from qgen.features.forms import DROPPED, learn_forms, other_forms
from qgen.features.windows import EncodedPassage, Window, cut_windows
from qgen.preprocess.preparing import prepare
from qgen.records import Example, Span
from qgen.text.atoms import Shape
from qgen.text.pieces import UNKNOWN, Pieces, train_pieces
from tests import toy

VERBS = [f"{first}l{vowel}{last}" for first in "bfgps" for vowel in "aou" for last in ("rp", "nk")]


def examples(count, seed, verbs=VERBS):
    draw = random.Random(seed)
    for number in range(count):
        verb, year = draw.choice(verbs), str(draw.randrange(1990, 1999))
        context = f"Ann {verb}ed in {year}." + " Few will do that." * draw.randrange(3) + f" We {draw.choice(VERBS)}."
        yield Example(str(number), context, year, context.index(year), f"When did Ann {verb}?")


def test_a_change_that_many_words_show_is_applied_to_a_word_never_asked_about():
    tokenizer = train_pieces([f"{verb} {verb}ed ed when did ann" for verb in VERBS] * 5, 500)
    asked = list(examples(600, 1, VERBS[1:]))
    windows = list(cut_windows(asked, tokenizer, ModelSettings()))
    questions = [tokenizer.encode(one.question).keys for one in asked]
    forms = learn_forms(windows, questions, tokenizer.vocabulary, np.ones(len(tokenizer), bool))
    past, plain, when = tokenizer.encode(f"{VERBS[0]}ed {VERBS[0]} when").keys
    assert (forms[past], forms[plain], forms[when]) == (plain, UNKNOWN, UNKNOWN)


def test_a_form_ends_its_word_and_names_have_none():
    # 2 flow, 3 flows, 4 -ed, 5 theor-, 6 -ized, 7 -ize; and 99 is outside the vocabulary.
    forms = np.array([UNKNOWN, UNKNOWN, 3, 2, DROPPED, UNKNOWN, 7, UNKNOWN])
    words = {  # Each word's keys, and their other forms.
        "flows": ([3], [2]),
        "flowed": ([2, 4], [2, -1]),
        "theorized": ([5, 6], [-1, 7]),
        "theored": ([5, 4], [-1, -1]),
        "flowsized": ([3, 6], [-1, 7]),
        "Flows": ([3], [-1]),
        "strange": ([99], [-1]),
    }
    rows = [
        (key, 0, 0, Shape.TITLE if word.istitle() else Shape.LOWER, place > 0)
        for word, (keys, _) in words.items()
        for place, key in enumerate(keys)
    ]
    passage = EncodedPassage("", Pieces(*map(np.array, zip(*rows, strict=True))), np.zeros(len(rows)))
    found = other_forms(Window(passage, Span(0, len(rows)), Span(0, 1)), forms)
    assert found.tolist() == [key for _, others in words.values() for key in others]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    rows = ({"context": one.context, "answer": one.answer, "question": one.question} for one in examples(600, 1))
    (folder / "train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    settings = toy.SETTINGS["compact"] | {"vocabulary_size": 500, "shortlist": 3}
    prepare({"train": folder / "train.jsonl"}, folder / "data", overrides=settings)
    return folder / "data"


@pytest.mark.parametrize(("forms", "least", "most"), [(True, 38, 40), (False, 0, 8)])
def test_a_model_writes_a_form_that_is_in_neither_its_shortlist_nor_the_passage(data, tmp_path, forms, least, most):
    writer, wanted = qgen.load(toy.train(data, tmp_path, max_steps=120, forms=forms)).writer, list(examples(40, 2))
    together = [question for (question,) in writer.write(wanted)]
    assert least <= sum(one.text == example.question for one, example in zip(together, wanted, strict=True)) <= most
    assert [one.text for (one,) in replace(writer, batch_size=1).write(wanted)] == [one.text for one in together]


def test_forms_need_a_compact_model_that_copies(data, tmp_path):
    with pytest.raises(qgen.QgenError, match=r"model\.forms needs"):
        toy.train(data, tmp_path, forms=True, copy="none")
