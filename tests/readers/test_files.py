import gzip
import io
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from qgen.errors import QgenError
from qgen.readers import limits
from qgen.readers.files import (
    check_archive,
    decode,
    numbered_lines,
    parse_json,
    plain_suffix,
    read_bytes,
    read_text,
)

PROSE = "The café’s owner said “bonjour” to Zoë, and charged €3 for the crème brûlée."


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_reads_the_same_in_every_common_encoding(tmp_path, encoding, pack):
    path = tmp_path / "mes données.txt"
    path.write_bytes(pack(PROSE.encode(encoding)))
    assert read_text(path) == PROSE


def test_an_accent_far_into_a_file_decides_its_encoding():
    text = "Plain words. " * 30_000 + PROSE
    assert decode(text.encode("cp1252"), "long.txt") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b""), "empty"),
        (gzip.compress(PROSE.encode())[:-12], "truncated"),
        (bytes(range(256)), "binary"),
        ("A crème brûlée and a café".encode()[:-1], "truncated"),
    ],
    ids=["empty", "empty gzip", "cut gzip", "binary", "cut character"],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, data, cause):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(QgenError, match=rf"a\.txt[:,] .*{cause}"):
        read_text(tmp_path / "a.txt")


def test_a_missing_file_and_a_folder_are_errors(tmp_path):
    with pytest.raises(QgenError, match="no such file"):
        read_bytes(tmp_path / "absent")
    with pytest.raises(QgenError, match="cannot be read"):
        read_bytes(tmp_path)


def test_size_limits_count_unpacked_bytes(tmp_path, monkeypatch):
    for name in ("FILE_BYTES", "ARCHIVE_BYTES", "LINE_CHARACTERS"):
        monkeypatch.setattr(limits, name, 2_000_000)
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(b"a" * 2_000_000))
    assert len(read_bytes(path)) == 2_000_000
    path.write_bytes(gzip.compress(b"a" * 2_000_001))
    with pytest.raises(QgenError, match="limit of 2 MB"):
        read_bytes(path)
    with pytest.raises(QgenError, match="line 1: longer than the limit"):
        list(numbered_lines(path))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("one", b"a" * 1_500_000)
        archive.writestr("two", b"a" * 1_500_000)
    with pytest.raises(QgenError, match="unpacks to 3 MB"):
        check_archive(packed.getvalue(), "a.xlsx")
    with pytest.raises(QgenError, match="truncated"):
        check_archive(packed.getvalue()[:-30], "a.xlsx")


def test_json_may_nest_to_the_limit():
    assert str(parse_json("[" * 100 + "]" * 100, "a.json")) == "[" * 100 + "]" * 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 101 + "]" * 101, "limit of 100 levels"),
        ("[" * 100_000, "limit of 100 levels"),
        ('{"a": "b', "truncated"),
        ('{"a": [1,\n', "truncated"),
        ('{"a": 1,\n b}', "line 2, column 2"),
        ("9" * 5000, "digits"),
    ],
    ids=["deep", "very deep", "cut string", "cut list", "bare word", "long number"],
)
def test_bad_json_is_named_with_its_fault(text, cause):
    with pytest.raises(QgenError, match=rf"^a\.json: .*{cause}"):
        parse_json(text, "a.json")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_lines_end_only_at_real_line_ends(tmp_path, encoding, pack):
    path = tmp_path / "a.jsonl"
    path.write_bytes(pack('{"t": "é\u2028\x85"}\r\n \r\n{"t": 2}'.encode(encoding)))
    assert list(numbered_lines(path)) == [(1, '{"t": "é\u2028\x85"}\n'), (3, '{"t": 2}')]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_in_windows_1252_read_as_they_were_typed(tmp_path, pack):
    (tmp_path / "a.jsonl").write_bytes(pack(f"Plain words.\n{PROSE}".encode("cp1252")))
    assert list(numbered_lines(tmp_path / "a.jsonl")) == [(1, "Plain words.\n"), (2, PROSE)]


@pytest.mark.parametrize("letters", ["é", "日", "😀"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_cut_by_the_end_of_the_first_megabyte_changes_nothing(tmp_path, letters, shift):
    lines = ["a" * (2**20 - shift - 1) + "\n", letters * 3]
    (tmp_path / "a.jsonl").write_text("".join(lines), "utf-8")
    assert [line for _, line in numbered_lines(tmp_path / "a.jsonl")] == lines


def test_a_stray_byte_in_utf_8_is_named_and_garbles_nothing():
    with pytest.raises(QgenError, match=rf"a\.txt, byte {len(PROSE.encode())}: .* not valid utf-8"):
        decode(PROSE.encode() + b"\x92s " + PROSE.encode(), "a.txt")


def test_lines_are_read_in_flat_memory(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(f'{{"t": "{"a" * 5000}"}}\n' * 8000)
    decode(b"Its import is not counted.", "")
    tracemalloc.start()
    count = sum(1 for _ in numbered_lines(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8000
    assert peak < 8_000_000


def test_the_suffix_looks_past_gzip_and_case():
    assert [plain_suffix(Path(name)) for name in ("a.CSV.GZ", "v1.1.json", "a.gz")] == [".csv", ".json", ""]
