"""Examples in JSON: SQuAD's layout, an array of rows, or a row on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgen.errors import QgenError
from qgen.readers.example_rows import Entry
from qgen.readers.files import check_text, numbered_lines, parse_json, read_text

_NOT_AN_OBJECT = "this is not a JSON object with an example's fields. Correct it or remove it."


def json_entries(path: Path) -> Iterator[Entry]:
    # Decimals stay text, so that an answer of 1.50 keeps its zero.
    value = parse_json(read_text(path), str(path), parse_float=str)
    if isinstance(value, dict):
        value = value["data"] if isinstance(value.get("data"), list) else [value]
    if not isinstance(value, list):
        raise QgenError(f"{path}: this JSON holds no examples. Use SQuAD's layout or an array of objects.")
    for index, item in enumerate(value):
        kind = "article" if isinstance(item, dict) and "paragraphs" in item else "row"
        yield from _entries(item, f"{path}, {kind} {index + 1}", index)


def json_line_entries(path: Path) -> Iterator[Entry]:
    for index, (number, line) in enumerate(numbered_lines(path)):
        place = f"{path}, line {number}"
        check_text(line, place)
        text = line.rstrip("\n")
        try:
            value = parse_json(text, place, parse_float=str)
        except QgenError as error:
            if text == line:  # The file ends here, in the middle of a line.
                raise
            yield Entry(place, {"line": text}, problem=str(error).removeprefix(f"{place}: "))
        else:
            yield from _entries(value, place, index)


def _entries(item: Any, place: str, index: int) -> Iterator[Entry]:
    """The examples in a row, or in one of SQuAD's articles or paragraphs."""
    if isinstance(item, dict) and "paragraphs" in item:
        yield from _nested(item, place, index, [("paragraphs", "paragraph"), ("qas", "question")])
    elif isinstance(item, dict) and "qas" in item:
        yield from _nested(item, place, 0, [("qas", "question")])
    else:
        yield from _nested(item, place, 0, [])


def _nested(item: Any, place: str, article: int, levels: list[tuple[str, str]]) -> Iterator[Entry]:
    """Walk down `levels`, each a list's key and its items' name. An item inherits the fields above it."""
    if not isinstance(item, dict):
        yield Entry(place, {"value": item}, article, _NOT_AN_OBJECT)
    elif not levels:
        yield Entry(place, item, article)
    else:
        (key, name), *below = levels
        if not isinstance(item.get(key), list):
            yield Entry(place, item, article, f'it has no "{key}" list. Correct it or remove it.')
            return
        inherited = {field: value for field, value in item.items() if field not in (key, "id")}
        for number, child in enumerate(item[key], 1):
            fields = inherited | child if isinstance(child, dict) else child
            yield from _nested(fields, f"{place}, {name} {number}", article, below)
