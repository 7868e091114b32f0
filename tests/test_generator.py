import re
from pathlib import Path

import pytest

import qgen

ROOT = Path(__file__).parents[1]
TOWER = "The Eiffel Tower was completed in 1889. The tower is 330 metres tall and is made of wrought iron."


def test_a_question_is_about_its_answer(generator):
    pair = generator.question(TOWER, answer="1889")
    assert pair.question.startswith(("When", "In what year", "What year")) and "Eiffel Tower" in pair.question
    assert (pair.answer_start, TOWER[slice(*pair.sentence)]) == (34, "The Eiffel Tower was completed in 1889.")
    assert all(pair.question[start:end].lower() in TOWER.lower() for start, end in pair.copied) and pair.copied
    assert 0 < pair.score < 1


def test_a_stream_of_documents_is_read_only_as_far_as_is_needed(generator):
    def endless():
        while True:
            yield TOWER * 20

    assert next(generator.quizzes(endless(), n=1)).pairs


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "?!", "1889", "1 " * 50_000])
def test_a_text_with_nothing_to_ask_about_gives_no_pairs(generator, text):
    assert generator.ask(text) == []


def test_an_example_whose_answer_is_not_at_its_offset_is_refused(generator):
    with pytest.raises(qgen.QgenError, match='no "1889" at 3'):
        list(generator.questions([qgen.Example("a", TOWER, "1889", 3)]))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_in_the_docs_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("notes.md").write_text(TOWER)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    assert "?" in capsys.readouterr().out or len(list(tmp_path.iterdir())) > 1


def test_the_shipped_model_makes_up_no_name_and_still_copies_them(generator):
    lexicon = generator.writer.bundle.lexicon
    names = {lexicon.spellings[slot] for slot in lexicon.names}
    for passage, answer in (
        ("With her husband Pierre she discovered polonium and radium.", "polonium and radium"),
        ("He was exiled to Elba in 1814.", "1814"),
        ("She released her first album in 1983.", "1983"),
    ):
        assert names.isdisjoint(generator.question(passage, answer).question[:-1].split()[1:])
    assert "Napoleon" in names
    assert "Napoleon" in generator.question("Napoleon was exiled to Elba in 1814.", "1814").question
