"""Finding files, telling their types, their encodings, and JSON Lines."""

import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgen.errors import QgenError
from qgen.readers.documents import find_files, limits, parse_documents, read_documents, text_document
from qgen.records import Document, Passage

CAFE = "The café in Zürich charged €3 for “crème brûlée” in 1999."


def test_folders_are_walked_in_order_without_hidden_and_lock_files(tmp_path):
    for name in ("b.MD", "a/z.txt.gz", "a/y.pdf", "~$c.docx", ".d.txt", ".git/e.txt", "f.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_files([tmp_path / "f.png", tmp_path])
    assert found == [tmp_path / name for name in ("f.png", "a/y.pdf", "a/z.txt.gz", "b.MD")]


def test_a_missing_path_and_a_folder_with_no_document_are_named(tmp_path):
    with pytest.raises(QgenError, match="gone: there is no such file"):
        find_files([tmp_path / "gone"])
    with pytest.raises(QgenError, match="holds no document"):
        find_files([tmp_path])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("suffix", [".txt", ".md", ".html", ".txt.gz"])
def test_every_encoding_gives_the_same_passage(tmp_path, encoding, suffix):
    path = tmp_path / f"mes été{suffix}"
    data = f"{CAFE}\r\n".encode(encoding)
    path.write_bytes(gzip.compress(data) if suffix.endswith(".gz") else data)
    assert list(read_documents(path)) == [Document(str(path), (Passage(CAFE),))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [CAFE, f"\n<!DOCTYPE html><p>{CAFE}", json.dumps({"text": CAFE})])
def test_standard_input_is_known_by_its_start(text, encoding):
    [document] = parse_documents(text.encode(encoding), "stdin")
    assert document.passages == (Passage(CAFE),)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"\xd0\xcf\x11\xe0", "a.doc", "save it as .docx"),
        (b"a,b", "a.csv", ".csv files cannot be read"),
        (b" \n", "a.txt", "empty"),
        (bytes(range(256)) * 9, "a.txt", "binary"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cause(data, name, message):
    with pytest.raises(QgenError, match=f"{name}: .*{message}"):
        list(parse_documents(data, name))


def test_pages_are_never_silently_ignored():
    with pytest.raises(QgenError, match="only a PDF has pages"):
        list(parse_documents(b"It opened.", "a.txt", "1"))


@pytest.mark.parametrize(("name", "module"), [("a.pdf", "pypdfium2"), ("a.docx", "docx")])
def test_a_missing_library_names_its_extra(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(QgenError, match='"documents" extra'):
        list(parse_documents(b"x", name))


@pytest.mark.parametrize("limit", ["CHARACTERS", "LINES"])
def test_text_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(QgenError, match="limit of 10 "):
        text_document("It opened.\n" * 11)


def test_plain_text_imports_no_heavy_library():
    code = (
        "import sys; from qgen.readers.documents import text_document; text_document('One.\\nTwo.');"
        "print({'docx', 'lxml', 'markdown_it', 'pypdfium2', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_rows_are_named_by_id_or_by_line():
    data = b'{"id": 0, "text": "a"}\n\n{"_id": 1.10, "context": "b", "title": "B"}\r\n{"text": ""}'
    assert list(parse_documents(data, "a.jsonl")) == [
        Document("0", (Passage("a"),)),
        Document("1.10", (Passage("b"),), "B"),
        Document("a.jsonl, line 4", (Passage(""),)),
    ]


@given(st.lists(st.text(), min_size=1, max_size=4), st.booleans())
def test_a_rows_text_comes_back_unchanged(texts, escaped):
    data = "\n".join(json.dumps({"text": text}, ensure_ascii=escaped) for text in texts).encode()
    assert [document.passages[0].text for document in parse_documents(data, "a.jsonl")] == texts


@pytest.mark.parametrize(
    "row",
    [b'{"text": "cut', b"[1]", b'{"text": 1.5}', b'{"text": "\xc3\xa9t\xc3\xa9 caf\xe9"}', b"[" * 150, b"x" * 500],
)
def test_a_bad_row_is_named_and_loses_no_other(tmp_path, monkeypatch, row):
    monkeypatch.setattr(limits, "CHARACTERS", 200)
    path = tmp_path / "a.ndjson"
    path.write_bytes(b'{"id": "a", "text": "A."}\n' + row + b'\n{"id": "c", "text": "C."}\n')
    errors = []
    assert [document.name for document in read_documents(path, on_error=errors.append)] == ["a", "c"]
    assert [str(error).split(": ")[0] for error in errors] == [f"{path}, line 2"]
    documents = read_documents(path)
    assert next(documents).name == "a"
    with pytest.raises(QgenError, match="line 2"):
        next(documents)
