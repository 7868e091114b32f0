import gzip

import pytest

from qgen.errors import QgenError
from qgen.readers.vectors import read_vectors

GLOVE = "route 66 9 9\nThe 1 1\n. . . 2 2\nthe 3 3\n. 4 -4e-1\nÉté 5 5\nÉTÉ 6 6\na\xa0b 7 7\nother 8 8\n"


@pytest.mark.parametrize(
    "data",
    [
        GLOVE.encode(),
        gzip.compress(GLOVE.encode("utf-8-sig")),
        ("9 2\n" + GLOVE).replace("\n", " \r\n").encode(),
        GLOVE.encode() + b"cut\xc3 0 0",
    ],
    ids=["glove", "gzip", "word2vec", "half a character"],
)
def test_an_exact_word_wins_and_otherwise_its_first_cased_form(tmp_path, data):
    (tmp_path / "v.txt").write_bytes(data)
    vectors = read_vectors(tmp_path / "v.txt", ["the", ".", ". . .", "été", "a", "route", "absent"])
    assert {word: vector.tolist() for word, vector in vectors.items()} == {
        "the": [3, 3],
        ".": [4, pytest.approx(-0.4)],
        ". . .": [2, 2],
        "été": [5, 5],
    }
    assert vectors["the"].dtype == "float32"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a 1 2\nb 1 2\nc 1", "line 3: this is not a word and then 2"),
        (b"a 1 2\nb 1 2\nthe 1 nan\n", "line 3: this is not a word and then 2"),
        (b"a 1 2\nb 1 2\nthe 0.1 0.2 0.3\n", "line 3: this is not a word and then 2"),
        (b"3 2\na 1 2\n", "1 of the 3 vectors"),
        (b"1 2\nthe \x00\x00\x80?\x00\x00\x00@\n", "binary"),
        (b"Dear reader\n", "not word vectors in text form"),
    ],
)
def test_a_damaged_vector_file_is_an_error(tmp_path, data, cause):
    (tmp_path / "v.txt").write_bytes(data)
    with pytest.raises(QgenError, match=cause):
        read_vectors(tmp_path / "v.txt", ["the"])
