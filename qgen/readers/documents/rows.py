"""A document for each row of JSON Lines."""

from collections.abc import Callable, Iterator
from typing import Any

from qgen.errors import QgenError
from qgen.readers.documents import limits
from qgen.readers.files import check_text, decoding, parse_json, without_surrogates
from qgen.records import Document, Passage

OnError = Callable[[QgenError], None]


def read_rows(stream: Any, name: str, on_error: OnError | None) -> Iterator[Document]:
    """Read a byte stream a line at a time. A row that is bad, even in its bytes, costs no other."""
    number, empty = 0, True
    with decoding(stream, name) as text:
        while line := text.readline(limits.CHARACTERS + 1):
            number += 1
            where = f"{name}, line {number}"
            if "\0" in line:
                raise QgenError(f"{where}: this is a binary file, not JSON Lines. Save it as UTF-8 text.")
            try:
                limits.check(where, len(line), limits.CHARACTERS, "characters")
                if row := line.lstrip("\ufeff").strip():
                    empty = False
                    yield _document(row, where)
            except QgenError as error:
                if on_error is None:
                    raise
                empty = False
                on_error(error)
                while line and not line.endswith("\n"):
                    line = text.readline(limits.CHARACTERS)
    if empty:
        raise QgenError(f'{name}: the file is empty. Put one {{"text": "..."}} on each line.')


def _document(line: str, where: str) -> Document:
    check_text(line, where)
    row = parse_json(line, where, parse_float=_Number)
    fields = row if isinstance(row, dict) else {}
    texts = [text for key in ("text", "context") if type(text := fields.get(key)) is str]
    if not texts:
        raise QgenError(f'{where}: the row has no "text" or "context" string. Add one or remove the row.')
    names = [str(value) for key in ("id", "_id") if (value := fields.get(key)) not in (None, "")]
    return Document(
        without_surrogates(names[0]) if names else where,
        (Passage(without_surrogates(texts[0] or texts[-1])),),
        without_surrogates(str(fields.get("title") or "")),
    )


class _Number(str):
    """A decimal as it was typed, so that the id 1.10 is not 1.1."""
