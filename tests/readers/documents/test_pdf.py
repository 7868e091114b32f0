"""PDFs, written by an independent library."""

import io
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from qgen.errors import QgenError
from qgen.readers.documents import limits, parse_documents
from qgen.records import Passage

pytest.importorskip("pypdfium2")
pytest.importorskip("reportlab")

from PIL import Image
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

PARAGRAPHS = [
    f"Mill number {number} was built in {1800 + number} by a family of weavers from Kendal. "
    + "It drew its water from the river, which often froze in January. " * (1 + number % 5)
    + "Nobody knows when it closed."
    for number in range(1, 41)
]


def typeset(flowables, columns=1):
    def furnish(canvas, template):
        canvas.drawString(72, 800, "The mills and the people who built them")
        canvas.drawString(290, 30, str(template.page))

    data = io.BytesIO()
    width = 460 / columns
    frames = [platypus.Frame(70 + column * width, 60, width, 700) for column in range(columns)]
    template = platypus.PageTemplate(frames=frames, onPage=furnish)
    platypus.BaseDocTemplate(data, pageTemplates=[template]).build(flowables)
    return data.getvalue()


def paragraph(text, **style):
    return platypus.Paragraph(text, ParagraphStyle("body", **{"spaceAfter": 8, **style}))


def drawn(*pages, **options):
    """Each page is a list of lines, or None for a picture."""
    canvas = Canvas(io.BytesIO(), **options)
    for lines in pages:
        if lines is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)
        for index, line in enumerate(lines or ()):
            canvas.drawString(72, 760 - 14 * index, line)
        canvas.showPage()
    return canvas.getpdfdata()


def passages(data, pages=None):
    [document] = parse_documents(data, "book.pdf", pages)
    return list(document.passages)


@pytest.mark.parametrize(("columns", "style"), [(1, {}), (2, {"spaceAfter": 0, "firstLineIndent": 14, "alignment": 4})])
def test_paragraphs_come_back_whole_across_pages_and_columns(columns, style):
    found = passages(typeset([paragraph(text, **style) for text in PARAGRAPHS], columns))
    assert [passage.text for passage in found] == PARAGRAPHS
    assert found[0].place == "page 1"
    assert found[-1].place == "page 3"


def test_one_chosen_page_still_loses_its_running_header():
    story = [part for text in PARAGRAPHS[:4] for part in (paragraph(text), platypus.PageBreak())]
    assert passages(typeset(story), "3") == [Passage(PARAGRAPHS[2], "page 3")]


def test_a_pdf_loses_everything_but_its_prose():
    story = [
        paragraph("Why was the mill built?", fontSize=18, leading=22),
        paragraph("The mill covered 900 m<super>2</super> of land.<super>12</super> It burned [3]."),
        paragraph("print the total for each mill.", fontName="Courier"),
        platypus.Table([["Harwick mill", "built of stone", "burned in the winter"]] * 3, colWidths=140),
        paragraph("• Barges brought coal from Wigan"),
        paragraph(PARAGRAPHS[3]),
        paragraph("References", fontSize=18, leading=22),
        paragraph("John Hale. The mills of the north. Leeds, 1990."),
    ]
    assert [passage.text for passage in passages(typeset(story))] == [
        "The mill covered 900 m² of land. It burned.",
        "Barges brought coal from Wigan",
        PARAGRAPHS[3],
    ]


def test_hyphenated_words_are_mended_even_across_a_page():
    first = [
        "The weavers of the valley bought their new ma-",
        "chinery from a maker who was said to be well-",
    ]
    data = drawn([*first, "known in Leeds, and who sold to all the neigh-"], ["bouring towns."])
    assert passages(data) == [
        Passage(
            "The weavers of the valley bought their new machinery from a maker who was said to be well-known "
            "in Leeds, and who sold to all the neighbouring towns.",
            "page 1",
        )
    ]


@pytest.mark.parametrize(("pages", "numbers"), [("7", [7]), ("1-3,9", [1, 2, 3, 9]), (" 4 – 5 ", [4, 5])])
def test_pages_choose_a_part(pages, numbers):
    data = drawn(*([f"Mill {number} burned down."] for number in range(1, 10)))
    assert passages(data, pages) == [Passage(f"Mill {n} burned down.", f"page {n}") for n in numbers]


@pytest.mark.parametrize(
    ("pages", "message"),
    [("0", "names no pages"), ("2-1", "names no pages"), ("x", "names no pages"), ("1-5", "from 1 to 2")],
)
def test_impossible_pages_are_refused(pages, message):
    with pytest.raises(QgenError, match=message):
        passages(drawn(["It opened."], ["It shut."]), pages)


def test_scanned_encrypted_and_damaged_files_are_named_as_such():
    for data, cause in [
        (drawn(None, None, ["This copy was made by a library."]), "scanned"),
        (drawn(["It opened."], encrypt="secret"), "encrypted"),
        (drawn(["It opened."])[:300], "damaged"),
    ]:
        with pytest.raises(QgenError, match=f"book.pdf: this PDF is {cause}"):
            passages(data)


def test_a_picture_for_a_cover_is_no_scan():
    assert passages(drawn(None, ["The mill opened."])) == [Passage("The mill opened.", "page 2")]


def test_a_scanned_page_among_others_is_named():
    (document,) = parse_documents(drawn(["The mill opened."], None, ["The mill closed."]), "book.pdf")
    assert "left out: 2." in document.unread


def test_a_page_that_unpacks_past_the_limit_is_refused(monkeypatch):
    data = drawn(["The mill opened."]) + b"9 0 obj <<>>\nstream\n" + zlib.compress(b"q Q " * 30_000) + b"\nendstream\n"
    monkeypatch.setattr(limits, "STREAM_BYTES", 100_000)
    with pytest.raises(QgenError, match="100,000 bytes in one unpacked part"):
        passages(data)


def test_threads_read_what_one_alone_does():
    data = typeset([paragraph(text) for text in PARAGRAPHS])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(passages, [data] * 8)) == [passages(data)] * 8
