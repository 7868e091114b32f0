"""From a path to its bytes, text or JSON, within the stated limits."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from qgen.errors import QgenError
from qgen.readers import limits

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1254", "cp932", "cp949", "gb18030"),
)
_START_BYTES = 2**20  # Of a file that is read a line at a time, which tell its encoding.
_SURROGATE = re.compile("[\ud800-\udfff]")


def plain_suffix(path: Path) -> str:
    """The lower-case suffix, looking past `.gz`: `.csv` for `Train.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """A stream of the file's bytes, unpacked if it is gzipped under any name. Never an empty one."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            if not stream.peek(1):
                raise QgenError(f"{path}: the file is empty. Check that it was saved or copied in full.")
            yield stream
    except FileNotFoundError:
        raise QgenError(f"{path}: there is no such file. Check the path.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise QgenError(f"{path}: the gzip file is truncated or damaged. Copy or pack it again.") from error
    except OSError as error:
        raise QgenError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error


def read_bytes(path: Path) -> bytes:
    """The whole file, unpacked if it is gzipped."""
    data = io.BytesIO()
    with opened(path) as stream:
        while block := stream.read(limits.MEGABYTE):
            data.write(block)
            if data.tell() > limits.FILE_BYTES:
                raise QgenError(
                    f"{path}: it holds more than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. "
                    "Split it, or save it as JSON Lines."
                )
    return data.getvalue()


def _encoding(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise QgenError(f"{name}: this is a binary file, not text. Save it as UTF-8 text.")
    return encoding if encoding.lower().startswith("utf") or not _is_mostly_utf8(data) else "utf-8"


def _is_mostly_utf8(data: bytes) -> bool:
    """One stray byte would have every accent of a UTF-8 file misread, where it should be named as a fault."""
    text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - stray > stray or not stray


def decode(data: bytes, name: str) -> str:
    """Text from bytes in any common encoding, without its byte-order mark. Line ends stay as they are."""
    encoding = _encoding(data, name)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise QgenError(
            f"{name}, byte {error.start}: the text is truncated or not valid {encoding}. Save it as UTF-8."
        ) from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def without_surrogates(text: str) -> str:
    """Put U+FFFD for each half of a character, which JSON can spell and no file can store. Offsets hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def parse_json(text: str, where: str, parse_float: Callable[[str], object] | None = None) -> Any:
    """The value that `text` spells. `where` opens any error's message."""
    too_deep = f"{where}: the JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels. Flatten it."
    try:
        value = json.loads(text, strict=False, parse_float=parse_float)
    except RecursionError:
        raise QgenError(too_deep) from None
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or not text[error.pos :].strip():
            raise QgenError(f"{where}: the JSON stops early, as if truncated. Copy or save it again.") from error
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise QgenError(
            f"{where}: not valid JSON at {line}column {error.colno} ({error.msg}). Correct it there."
        ) from error
    except ValueError as error:
        raise QgenError(f"{where}: a number has thousands of digits. Put it in quotation marks.") from error
    if _too_deep(value):
        raise QgenError(too_deep)
    return value


def _too_deep(value: object) -> bool:
    level: list[Any] = [[value]]
    for _ in range(limits.JSON_DEPTH + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return False
    return True


@contextmanager
def decoding(stream: Any, name: str) -> Iterator[TextIO]:
    """A stream's text, in the encoding of its start. Bytes that do not fit it come as lone surrogates."""
    buffered = io.BufferedReader(stream, _START_BYTES)
    start = buffered.peek()
    if len(start) == _START_BYTES:
        start = start.rstrip(bytes(range(0x80, 0x100))) or start  # It may end inside a character.
    encoding = _encoding(start, name)
    try:
        with io.TextIOWrapper(buffered, encoding, errors="surrogateescape") as text:
            yield text
    except UnicodeError as error:
        raise QgenError(f"{name}: the file is binary, or truncated {encoding}. Save it as UTF-8.") from error


@contextmanager
def opened_text(path: Path) -> Iterator[TextIO]:
    with opened(path) as stream, decoding(stream, str(path)) as text:
        yield text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number and its line end, read one at a time."""
    with opened_text(path) as text:
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
            if len(line) > limits.LINE_CHARACTERS:
                raise QgenError(
                    f"{path}, line {number}: longer than the limit of {limits.LINE_CHARACTERS:,} "
                    "characters. Put one item on each line."
                )
            # Files joined end to end keep their byte-order marks.
            if (line := line.lstrip("\ufeff")) and not line.isspace():
                yield number, line


def check_text(line: str, where: str) -> None:
    """Refuse a line that `decoding` could not read."""
    if "\0" in line or without_surrogates(line) != line:
        raise QgenError(
            f"{where}: not text in the encoding that the file starts in. "
            "It is damaged, or joined from several files. Save it as UTF-8."
        )


def check_archive(data: bytes, name: str) -> None:
    """Refuse a zip that is damaged or unpacks past the limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # zipfile never returns more of a member than the size that it declares.
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise QgenError(
            f"{name}: the file is truncated, locked by a password, or not what its name says. "
            "Open it in the program that made it and save a plain copy."
        ) from error
    if size > limits.ARCHIVE_BYTES:
        raise QgenError(
            f"{name}: it unpacks to {size // limits.MEGABYTE:,} MB, past the limit of "
            f"{limits.ARCHIVE_BYTES // limits.MEGABYTE} MB. Split it."
        )
