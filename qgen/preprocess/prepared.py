"""The prepared folder: three splits of text and spans, a tokenizer, a manifest, and any vectors, teacher or parses."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from qgen.config import Settings, preset
from qgen.errors import QgenError
from qgen.preprocess.splits import SPLITS
from qgen.records import Example, Parse
from qgen.storage import check_format, writing_together
from qgen.text.pieces import Tokenizer
from qgen.writers.tagged import write_tagged

PREPARED_FORMAT = 1
MANIFEST, SET_ASIDE, TEACHER, PARSES = "prepared.json", "set-aside.jsonl", "teacher", "parses"
_VOCABULARY, _SENTENCEPIECE, _VECTORS = "vocabulary.txt", "pieces.model", "vectors.npy"
_FIELDS = ("id", "context", "answer", "answer_start", "question")


def prepared_files(folder: Path) -> list[Path]:
    """Every file that preparing may write."""
    names = [MANIFEST, SET_ASIDE, f"{TEACHER}.jsonl", f"{PARSES}.jsonl", _VOCABULARY, _SENTENCEPIECE, _VECTORS]
    names += [name for split in SPLITS for name in (f"{split}.jsonl", f"para-{split}.txt", f"tgt-{split}.txt")]
    return [folder / name for name in names]


@dataclass(frozen=True)
class Prepared:
    folder: Path
    preset: str
    overrides: dict[str, Any]  # The settings that `preprocess` was given.
    is_sample: bool
    has_parses: bool = False

    @property
    def settings(self) -> Settings:
        return preset(self.preset).updated(self.overrides)

    def path(self, split: str) -> Path:
        return self.folder / f"{split}.jsonl"

    def examples(self, split: str) -> list[Example]:
        examples = []
        contexts: dict[str, str] = {}
        with _intact(self.path(split)), self.path(split).open("rb") as lines:
            for line in lines:
                row = json.loads(line)
                row["context"] = contexts.setdefault(row["context"], row["context"])
                examples.append(Example(**row, taught=split == TEACHER))
                if not row["context"].startswith(row["answer"], row["answer_start"]):
                    raise ValueError
            if not examples:
                raise ValueError
        return examples

    def training_examples(self) -> list[Example]:
        """With the teacher's, each beside the others on its passage."""
        examples = self.examples("train")
        if not self.settings.model.teacher:
            return examples
        examples += self.examples(TEACHER)
        places = {context: place for place, context in enumerate(dict.fromkeys(one.context for one in examples))}
        return sorted(examples, key=lambda example: places[example.context])

    def parses(self) -> Iterator[Parse]:
        with _intact(self.path(PARSES)), self.path(PARSES).open("rb") as lines:
            yield from (Parse(**json.loads(line)) for line in lines)

    def tokenizer(self) -> Tokenizer:
        with _intact(self.folder):
            vocabulary = (self.folder / _VOCABULARY).read_text("utf-8").removesuffix("\n").split("\n")
            by_pieces = self.settings.data.tokenizer == "pieces"
            return Tokenizer(vocabulary, (self.folder / _SENTENCEPIECE).read_bytes() if by_pieces else b"")

    def vectors(self) -> np.ndarray | None:
        with _intact(self.folder / _VECTORS):
            return np.load(self.folder / _VECTORS).astype(np.float32) if self.settings.data.vectors else None

    def digest(self) -> str:
        """Changes with anything that training reads."""
        digest = hashlib.sha256()
        taught = [self.path(TEACHER)] if self.settings.model.teacher else []
        parsed = [self.path(PARSES)] if self.has_parses else []
        for path in (self.path("train"), self.path("dev"), self.folder / _VOCABULARY, *taught, *parsed):
            with _intact(path), path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()


@contextmanager
def _intact(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, EOFError) as error:
        raise QgenError(f"{path}: missing or damaged. Run `qgen preprocess --overwrite` again.") from error


def open_prepared(folder: Path) -> Prepared:
    path = folder / MANIFEST
    if not path.is_file():
        raise QgenError(f"{folder}: there is no prepared data here. Run `qgen preprocess` first.")
    with _intact(path):
        manifest = json.loads(path.read_bytes())
        check_format(path, "prepared data", manifest.pop("format"), PREPARED_FORMAT)
        return Prepared(folder, **manifest)


def _write_rows(stream: TextIO, rows: Iterable[Mapping[str, Any]], ascii_only: bool = False) -> None:
    stream.writelines(json.dumps(row, ensure_ascii=ascii_only, default=str) + "\n" for row in rows)


def write_prepared(
    prepared: Prepared,
    splits: Mapping[str, list[Example]],
    tokenizer: Tokenizer,
    vectors: np.ndarray | None,
    parses: list[Parse],
    set_aside: list[dict[str, Any]],
) -> None:
    folder = prepared.folder
    manifest = {"format": PREPARED_FORMAT, **asdict(prepared)}
    del manifest["folder"]
    optional = {
        SET_ASIDE: bool(set_aside),
        f"{TEACHER}.jsonl": TEACHER in splits,
        f"{PARSES}.jsonl": bool(parses),
        _SENTENCEPIECE: bool(tokenizer.model),
        _VECTORS: vectors is not None,
    }
    with writing_together(
        folder, (path.name for path in prepared_files(folder) if optional.get(path.name, True))
    ) as files:
        json.dump(manifest, files[MANIFEST], indent=2)
        for split, examples in splits.items():
            _write_rows(files[f"{split}.jsonl"], ({name: getattr(one, name) for name in _FIELDS} for one in examples))
            if split != TEACHER:
                write_tagged(examples, files[f"para-{split}.txt"], files[f"tgt-{split}.txt"])
        if parses:
            _write_rows(
                files[f"{PARSES}.jsonl"], ({name: getattr(one, name) for name in Parse.__slots__} for one in parses)
            )
        files[_VOCABULARY].writelines(f"{piece}\n" for piece in tokenizer.vocabulary)
        if tokenizer.model:
            files[_SENTENCEPIECE].buffer.write(tokenizer.model)
        if vectors is not None:
            np.save(files[_VECTORS].buffer, vectors.astype(np.float16))
        if set_aside:
            _write_rows(files[SET_ASIDE], set_aside, ascii_only=True)  # A bad row may not be valid Unicode.
    for name, written in optional.items():
        if not written:
            (folder / name).unlink(missing_ok=True)
