"""The prose of text, Markdown, HTML, PDF, Word and JSON Lines files."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from qgen.errors import QgenError
from qgen.readers.documents import limits
from qgen.readers.documents.plain import plain_blocks
from qgen.readers.documents.prose import Block, document
from qgen.readers.documents.rows import OnError, read_rows
from qgen.readers.files import decode, opened, plain_suffix, read_bytes, without_surrogates
from qgen.records import Document

__all__ = ["SUFFIXES", "find_files", "parse_documents", "read_documents", "text_document"]

SUFFIXES = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".jsonl", ".ndjson"), "rows"),
    ".pdf": "pdf",
    ".docx": "word",
}
_SUPPORTED = "qgen reads .txt, .md, .html, .pdf, .docx and .jsonl files"
_OPENINGS = {
    "pdf": rb"%PDF-",
    "word": rb"PK\x03\x04",
    "rows": rb'\{\s*"',
    "html": rb"(?i)<(?:!doctype|!--|\?xml|(?:html|head|body|meta|title|main|article|div|p|h\d)[\s>])",
}
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_MARKDOWN_BLOCK = re.compile(r"\n(?:#{1,6} [^\sa-z]|```|~~~\w|\n> \w|\n#{1,6} \w)")
_MARKDOWN_INLINE = (
    re.compile(r"\]\([^\s()]{0,200}[./#]"),
    re.compile(r"\*\*(?<!\w\*\*)\w[^*\n]{0,200}\*\*"),
    re.compile(r"`(?<![\w`]`)[^\s`'][^`'\n]{0,80}`"),
)
_MARKDOWN_SPACING = 50_000  # Characters. Marks further apart than this are accidents.


def find_files(paths: Sequence[Path]) -> list[Path]:
    """Files as given, and the documents under each folder in sorted order."""
    files = []
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long.
            found = sorted(_walk(path))
            if not found:
                raise QgenError(f"{path}: this folder holds no document. {_SUPPORTED}.")
            files += found
        elif os.path.exists(path):  # noqa: PTH110
            files.append(path)
        else:
            raise QgenError(f"{path}: there is no such file or folder. Check the path.")
    return files


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise QgenError(f"{error.filename}: cannot be read ({error.strerror}). Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        yield from (path for path in paths if plain_suffix(path) in SUFFIXES)


def read_documents(path: Path, pages: str | None = None, on_error: OnError | None = None) -> Iterator[Document]:
    """A file's document, or one for each row of JSON Lines. A bad row goes to `on_error`, if there is one."""
    name = without_surrogates(str(path))
    kind = _kind(plain_suffix(path), name)
    if kind == "rows" and pages is None:
        with opened(path) as stream:
            yield from read_rows(stream, name, on_error)
    else:
        yield from _parse(read_bytes(path), name, kind, pages, on_error)


def parse_documents(
    data: bytes, name: str, pages: str | None = None, on_error: OnError | None = None
) -> Iterator[Document]:
    """`read_documents`, from bytes. Where `name` has no suffix, their start tells the type."""
    yield from _parse(data, name, _kind(Path(name).suffix.lower(), name), pages, on_error)


def text_document(text: str, name: str = "text") -> Document:
    """Plain text, read as Markdown if it has Markdown's marks."""
    text = _checked(without_surrogates(text), name)
    one_line = len(text.strip().splitlines()) == 1
    signs = _MARKDOWN_INLINE if one_line else (_MARKDOWN_BLOCK, *_MARKDOWN_INLINE)
    if sum(len(sign.findall(f"\n\n{text}")) for sign in signs) * _MARKDOWN_SPACING > len(text):
        from qgen.readers.documents.markdown import read_markdown

        return read_markdown(text, name, indents_are_code=False)
    return document(name, [Block(text)] if one_line else plain_blocks(text))


def _kind(suffix: str, name: str) -> str | None:
    if suffix == ".doc":
        raise QgenError(f"{name}: this is Word's old .doc format. Open it and save it as .docx.")
    if suffix and suffix not in SUFFIXES:
        raise QgenError(f"{name}: {suffix} files cannot be read. {_SUPPORTED}: save it as one of them.")
    return SUFFIXES.get(suffix)


def _parse(data: bytes, name: str, kind: str | None, pages: str | None, on_error: OnError | None) -> Iterator[Document]:
    if not data.strip():
        raise QgenError(f"{name}: it is empty. Check that it was saved or sent in full.")
    # Without its byte-order mark and zero bytes, the start reads the same in every encoding.
    start = data[:1024].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"").lstrip()
    kind = kind or next((kind for kind, opening in _OPENINGS.items() if re.match(opening, start)), "text")
    if pages is not None and kind != "pdf":
        raise QgenError(f"{name}: only a PDF has pages to choose from. Leave out --pages.")
    if kind == "rows":
        yield from read_rows(io.BytesIO(data), name, on_error)
    elif kind == "pdf":
        from qgen.readers.documents.pdf import read_pdf

        yield read_pdf(data, name, pages)
    elif kind == "word":
        from qgen.readers.documents.word import read_word

        yield read_word(data, name)
    else:
        limits.check(name, len(data), limits.MARKUP_BYTES, "bytes")
        yield _written_document(decode(data, name), name, kind)


def _written_document(text: str, name: str, kind: str) -> Document:
    if kind == "html":
        from qgen.readers.documents.html import read_html

        return read_html(text, name)
    if kind == "markdown":
        from qgen.readers.documents.markdown import read_markdown

        return read_markdown(_checked(text, name), name)
    return text_document(text, name)


def _checked(text: str, name: str) -> str:
    limits.check(name, len(text), limits.CHARACTERS, "characters")
    limits.check(name, max(text.count("\n"), text.count("\r")), limits.LINES, "lines")
    return _TERMINAL_CODE.sub("", text.removeprefix("\ufeff").replace("\0", ""))
