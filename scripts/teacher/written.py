"""The model-written paragraphs in texts/, each followed by its "answer | question" lines and a blank one."""

from collections.abc import Iterator
from pathlib import Path

TEXTS = Path(__file__).with_name("texts")


def written_rows(folder: Path = TEXTS) -> Iterator[dict[str, str]]:
    """With no offsets: `qgen preprocess` takes the occurrence of an answer that best fits its question."""
    for path in sorted(folder.glob("*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            context, *lines = block.strip().splitlines()
            for answer, _, question in (line.partition(" | ") for line in lines):
                yield {"context": context, "answer": answer, "question": question}
