"""Training beside a teacher, which here asks for the name where people ask for the year."""

import json
from dataclasses import replace

import pytest

import qgen
from qgen.features.windows import encode_passage
from qgen.preprocess.prepared import open_prepared
from qgen.preprocess.preparing import prepare
from qgen.quiz.answers import pick_answers
from tests import toy


def taught_rows(examples):
    for example in examples:
        _, _, name, verb = example.question[:-1].split()
        yield {"context": example.context, "answer": example.answer, "question": f"Long ago when was {name} {verb}?"}
        yield {"context": example.context, "answer": name, "question": f"Was {verb} in {example.answer}?"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    rows = taught_rows([*toy.examples(200, seed=1), *toy.examples(60, seed=2)])
    (folder / "teacher.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    train, dev = toy.write(folder / "train.jsonl", 400, seed=1), toy.write(folder / "dev.jsonl", 60, seed=2)
    return {"train": train, "dev": dev, "teacher": folder / "teacher.jsonl"}


@pytest.fixture(scope="module")
def data(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    assert prepare(files, folder, overrides=toy.SETTINGS["compact"]).held_out == 120
    return folder


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    return toy.train(data, tmp_path_factory.mktemp("run"), max_steps=250)


def test_the_teachers_examples_on_held_out_passages_are_not_trained_on(data):
    prepared = open_prepared(data)
    examples = prepared.training_examples()
    held_out = {example.context for split in ("dev", "test") for example in prepared.examples(split)}
    assert (len(examples), sum(example.taught for example in examples)) == (800, 400)
    assert not held_out & {example.context for example in examples}


@pytest.mark.parametrize(
    ("settings", "opening"),
    [
        ({}, "When was"),
        ({"teacher_share": 0.01}, "When was"),
        ({"teacher_share": 0.99}, "Long ago when was"),
        ({"as_teacher": True}, "Long ago when was"),
    ],
)
def test_a_model_writes_as_people_do_or_as_its_teacher(model, settings, opening):
    generator = qgen.load(model, settings=settings)
    assert all(pair.question.startswith(opening) for pair in generator.questions(toy.examples(20, seed=3)))


def test_the_picker_learns_what_each_would_ask_about(model):
    writer = qgen.load(model).writer
    passages = [encode_passage(example.context, writer.bundle.tokenizer) for example in toy.examples(20, seed=3)]
    answers = [answer for found in pick_answers(passages, writer) for answer in found]
    names = [answer for answer in answers if answer.text.istitle() and len(answer.text) == 5]
    assert names and all(teacher > people for people, teacher in (answer.log_odds for answer in names))
    untaught = replace(writer, settings=replace(writer.settings, quiz_as_teacher=False))
    assert {len(answer.log_odds) for found in pick_answers(passages, untaught) for answer in found} == {1}


def test_fine_tuning_without_the_teacher_makes_quizzes_follow_the_new_questions(model, prepared, tmp_path):
    assert qgen.load(model).writer.settings.quiz_as_teacher
    tuned = toy.train(prepared["compact"], tmp_path, init=str(model), max_steps=2)
    assert not qgen.load(tuned).writer.settings.quiz_as_teacher


def test_a_model_with_no_teacher_says_so(trained, data, files, tmp_path):
    with pytest.raises(qgen.QgenError, match="no teacher"):
        qgen.load(trained["compact"], settings={"as_teacher": True})
    with pytest.raises(qgen.QgenError, match="had no teacher"):
        toy.train(data, tmp_path / "run", init=str(trained["compact"]))
    with pytest.raises(qgen.QgenError, match="compact preset"):
        prepare(files, tmp_path / "data", "paper")
