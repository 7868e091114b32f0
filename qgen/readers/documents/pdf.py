"""Opens a PDF, chooses its pages, and says why one cannot be read."""

import re
import threading
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from qgen.errors import QgenError, import_extra
from qgen.readers.documents import limits
from qgen.readers.documents.pdf_layout import layout_blocks
from qgen.readers.documents.pdf_lines import Line, LineReader
from qgen.readers.documents.prose import document
from qgen.records import Document

_PDFIUM = threading.Lock()  # It is not safe in two threads at once, even on different files.
_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")
_NEIGHBOURS = 2  # Pages read on either side of a chosen one, to recognise its running header.
_STAMP = 80  # Characters that a scanner's own stamp may add to a page.
_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")
_LISTED = 10
_PART = "Choose a part with --pages."


def read_pdf(data: bytes, name: str, pages: str | None) -> Document:
    pdfium = import_extra("pypdfium2", "documents", f"{name}: reading a PDF")
    _check_streams(data, name)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as file:
            wanted = _page_numbers(pages, len(file), name)
            lines, scans = _read_pages(pdfium, file, wanted, name)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise QgenError(f"{name}: this PDF is encrypted. Save a copy without its password.") from error
        raise QgenError(f"{name}: this PDF is damaged or truncated. Download or export it again.") from error
    blocks = layout_blocks(lines, wanted)
    result = document(name, blocks)
    if 2 * len(scans) > len(wanted) or (scans and not result.passages):
        raise QgenError(
            f"{name}: this PDF is scanned: {len(scans)} of {len(wanted)} pages are pictures with no text. "
            "Run it through OCR, such as ocrmypdf, or choose pages that have text with --pages."
        )
    if not any(line.page in wanted for page in lines for line in page):
        raise QgenError(f"{name}: these pages hold no text. If the PDF is scanned, run it through OCR.")
    if not scans:
        return result
    listed = ", ".join(map(str, sorted(scans)[:_LISTED])) + ", ..." * (len(scans) > _LISTED)
    return replace(result, unread=f"pages that are pictures with no text were left out: {listed}. OCR can read them.")


def _check_streams(data: bytes, name: str) -> None:
    """PDFium unpacks a page whole, and has no limit to set."""
    view = memoryview(data)
    starts = [match.end() for match in _STREAM.finditer(data)]
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        head = data[max(start - 2000, 0) : start].rpartition(b"obj")[2]
        if b"/Image" not in head and b"/EmbeddedFile" not in head:
            with suppress(zlib.error):  # It is packed in some other way.
                size = len(zlib.decompressobj().decompress(view[start:end], limits.STREAM_BYTES + 1))
                limits.check(name, size, limits.STREAM_BYTES, "bytes in one unpacked part", "Print it to a new PDF.")


def _page_numbers(pages: str | None, count: int, name: str) -> set[int]:
    numbers: set[int] = set()
    for part in (f"1-{count}" if pages is None else pages).split(","):
        match = _RANGE.fullmatch(part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last:
            raise QgenError(f'{name}: "{pages}" names no pages. Write --pages as 41-58, 7 or 1-3,9.')
        if last > count:
            raise QgenError(f"{name}: there is no page {last}. Choose --pages from 1 to {count}.")
        numbers.update(range(first, min(last, first + limits.PAGES) + 1))
        limits.check(name, len(numbers), limits.PAGES, "pages", _PART)
    return numbers


def _read_pages(pdfium: Any, file: Any, wanted: set[int], name: str) -> tuple[list[list[Line]], set[int]]:
    """The lines of the wanted pages and their neighbours, and which wanted pages are scans."""
    near = {number + step for number in wanted for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    pages, scans = [], set()
    characters = lines = 0
    for number in sorted(number for number in near if 1 <= number <= len(file)):
        with closing(file[number - 1]) as page:
            text = page.get_textpage()
            characters += text.count_chars()
            limits.check(name, characters, limits.CHARACTERS, "characters", _PART)
            pages.append(LineReader(pdfium.raw, text, number).lines())
            lines += len(pages[-1])
            limits.check(name, lines, limits.LINES, "lines", _PART)
            if number in wanted and text.count_chars() < _STAMP and _is_picture(pdfium, page):
                scans.add(number)
    return pages, scans


def _is_picture(pdfium: Any, page: Any) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > 0.6 * page.get_width() * page.get_height()
