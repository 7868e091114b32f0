"""Read passages' dependency parses from JSON Lines."""

from collections.abc import Iterator
from pathlib import Path

from qgen.errors import QgenError
from qgen.readers.files import numbered_lines, parse_json
from qgen.records import Parse

MOST_LABELS = 1000  # Different ones in a file.


def read_parses(path: Path) -> Iterator[Parse]:
    known: dict[str, str] = {}
    labels: set[str] = set()
    for number, line in numbered_lines(path):
        row = parse_json(line, f"{path}, line {number}")
        if problem := _problem(row):
            raise QgenError(f"{path}, line {number}: {problem}")
        labels.update(label for text in set(row["labels"]).difference(known) for label in text.split())
        if len(labels) > MOST_LABELS:
            raise QgenError(f"{path}, line {number}: there are more than {MOST_LABELS:,} different labels.")
        yield Parse(row["context"], row["starts"], row["heads"], [known.setdefault(one, one) for one in row["labels"]])


def _problem(row: object) -> str | None:
    if not isinstance(row, dict) or not isinstance(row.get("context"), str):
        return 'a parse is an object with "context", "starts", "heads" and "labels".'
    for name, kind in (("starts", int), ("heads", int), ("labels", str)):
        if not isinstance(row.get(name), list) or set(map(type, row[name])) != {kind}:
            return f'"{name}" must be a list with a {"whole number" if kind is int else "string"} for each word.'
    starts, heads = row["starts"], row["heads"]
    if not len(starts) == len(heads) == len(row["labels"]):
        return '"starts", "heads" and "labels" differ in length.'
    if starts != sorted(starts) or starts[0] < 0 or starts[-1] >= len(row["context"]):
        return '"starts" must be the offsets of the words in "context", in order.'
    if min(heads) < 0 or max(heads) >= len(heads):
        return '"heads" must count words from 0, with a root as its own head.'
    return None
