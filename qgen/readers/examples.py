"""Read a file of examples in any format, accounting for every row."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from qgen.errors import QgenError
from qgen.readers.example_json import json_entries, json_line_entries
from qgen.readers.example_rows import Entry, Row, RowChecker, missing_fields
from qgen.readers.example_tables import csv_entries
from qgen.readers.example_tagged import tagged_entries, tagged_pair
from qgen.readers.example_workbooks import workbook_entries
from qgen.readers.files import opened_text, plain_suffix
from qgen.readers.limits import CONTEXT_CHARACTERS

__all__ = ["Row", "input_paths", "read_examples"]

_FIRST_ROWS = 100  # If none of these has an example's fields, the fault is the file's.
_OBJECT_A_LINE = re.compile(r"\s*+\{.*\}[ \t]*+\n\s*+\{")
_ONE_VALUE = re.compile(r'\s*+(\[|\{[ \t]*+\n|\{\s*+"(data|version)"\s*+:\s*+(\[|"[^"]*+",\s*+"data"))')


def input_paths(path: Path) -> list[Path]:
    """The files that `read_examples` reads for `path`."""
    return [file for file in tagged_pair(path) or [path] if file == path or file.exists()]


def read_examples(path: Path, *, need_questions: bool) -> Iterator[Row]:
    """A row for each example, in file order. A fault of the whole file raises, perhaps after some rows."""
    entries = _entries(path, need_questions)
    first = list(islice(entries, _FIRST_ROWS))
    _check_first(path, first, need_questions)
    yield from map(RowChecker(need_questions), chain(first, entries))


def _entries(path: Path, need_questions: bool) -> Iterator[Entry]:
    suffix = plain_suffix(path)
    if pair := tagged_pair(path):
        return tagged_entries(*pair, need_questions)
    if suffix in (".xlsx", ".xlsm"):
        return workbook_entries(path, need_questions)
    if suffix in (".csv", ".tsv"):
        return csv_entries(path, need_questions)
    if suffix in (".xls", ".ods", ".numbers", ".parquet", ".arrow", ".zip"):
        raise QgenError(f"{path}: qgen reads no {suffix} files. Save the examples as CSV or JSON Lines.")
    if path.is_fifo():
        raise QgenError(f"{path}: examples cannot be read from a pipe. Save them to a file.")
    # JSON's names are not to be trusted: Hugging Face writes JSON Lines to .json files.
    with opened_text(path) as text:
        head = text.read(2 * CONTEXT_CHARACTERS)
    if _OBJECT_A_LINE.match(head) or (suffix in (".jsonl", ".ndjson") and not _ONE_VALUE.match(head)):
        return json_line_entries(path)
    if suffix == ".json" or head.lstrip().startswith(("{", "[")):
        return json_entries(path)
    return csv_entries(path, need_questions)


def _check_first(path: Path, entries: Sequence[Entry], need_questions: bool) -> None:
    if not entries:
        raise QgenError(f"{path}: it holds no examples. Add some, or choose another file.")
    missing = [missing_fields(entry.fields, need_questions) for entry in entries]
    if not all(missing):
        return
    for entry, fields in zip(entries, missing, strict=True):
        if not entry.problem:
            names = " and no ".join(f'"{field}" field' for field in fields)
            raise QgenError(f"{entry.place}: there is no {names}. Give one to every example.")
    raise QgenError(f"{entries[0].place}: {entries[0].problem}")
