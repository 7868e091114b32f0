from qgen.readers.alignment import whole_matches
from scripts.teacher.written import written_rows


def test_a_paragraph_is_followed_by_its_pairs(tmp_path):
    (tmp_path / "a.txt").write_text("Ada dug | a canal.\nAda | Who dug?\na canal | What?\n\nNo facts.\n\n")
    pairs = [(row["context"], row["answer"], row["question"]) for row in written_rows(tmp_path)]
    assert pairs == [("Ada dug | a canal.", "Ada", "Who dug?"), ("Ada dug | a canal.", "a canal", "What?")]


def test_every_written_answer_is_in_its_paragraph_and_has_a_question():
    rows = list(written_rows())
    assert rows
    assert not [row for row in rows if not whole_matches(row["context"], row["answer"]) or row["question"][-1:] != "?"]
