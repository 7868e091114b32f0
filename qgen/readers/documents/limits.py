"""The largest documents that qgen reads. docs/documents.md lists them."""

from qgen.errors import QgenError

CHARACTERS = 30_000_000  # About five million words.
LINES = 500_000
MARKUP_BYTES = 100_000_000  # Of HTML, or of the XML in a Word file.
TAGS = 3_000_000
PAGES = 5_000
STREAM_BYTES = 50_000_000  # Of one part of a PDF that is no picture or attachment, unpacked.


def check(name: str, amount: int, limit: int, unit: str, fix: str = "Split it.") -> None:
    if amount > limit:
        raise QgenError(f"{name}: it holds more than the limit of {limit:,} {unit}. {fix}")
