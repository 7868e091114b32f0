"""Read and check the examples, split them, learn a tokenizer, and report what was done."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from qgen.config import Overrides, normalised
from qgen.errors import QgenError
from qgen.preprocess.prepared import MANIFEST, PARSES, TEACHER, Prepared, prepared_files, write_prepared
from qgen.preprocess.splits import SPLITS, make_splits
from qgen.preprocess.vectors import borrow_vectors
from qgen.readers.examples import input_paths, read_examples
from qgen.readers.parses import read_parses
from qgen.records import Example, Parse
from qgen.storage import locked, refuse_overwriting_inputs
from qgen.text.pieces import Tokenizer, train_pieces, train_words

SAMPLE = Path(__file__).parents[1] / "assets" / "sample.jsonl"
# The sample is far too small to learn a language from, so it fine-tunes the shipped model.
_SAMPLE_SETTINGS = {"train.init": "default", "train.epochs": 3, "train.batch_size": 16}
_FEW, _FEW_SHARE = 3, 0.2  # With more bad examples than both of these, the fault is the file's.


@dataclass(frozen=True)
class SplitSummary:
    """Lengths are in pieces, as the median and the longest."""

    examples: int
    passages: int
    passage_length: tuple[int, int]
    question_length: tuple[int, int]


@dataclass
class Report:
    splits: dict[str, SplitSummary] = field(default_factory=dict)
    repairs: Counter[str] = field(default_factory=Counter)
    unanswerable: int = 0
    held_out: int = 0  # The teacher's examples on passages of the dev and test splits, which are left out.
    set_aside: list[dict[str, Any]] = field(default_factory=list)
    vocabulary_size: int = 0
    with_vectors: int = 0
    parsed: int = 0  # Training passages that have a parse.


def prepare(
    files: Mapping[str, Path],
    out: Path,
    preset: str = "compact",
    overrides: Overrides | None = None,
    overwrite: bool = False,
    progress: Callable[[str], None] = lambda message: None,
) -> Report:
    """Prepare `files` (the splits, the teacher's and the parses) in `out`. With no files, prepare the sample."""
    overrides = normalised(overrides or {})
    if files and "train" not in files:
        raise QgenError("--dev, --test, --teacher and --parses need a --train beside them.")
    if not files and preset == "compact" and not any(name.startswith(("data.", "model.")) for name in overrides):
        overrides = _SAMPLE_SETTINGS | overrides
    if TEACHER in files:
        overrides = {"search.quiz_as_teacher": True} | overrides | {"model.teacher": True}
    prepared = Prepared(out, preset, overrides, is_sample=not files, has_parses=PARSES in files)
    settings, files = prepared.settings, files or {"train": SAMPLE}
    if settings.model.teacher and (TEACHER not in files or settings.model.architecture != "compact"):
        raise QgenError("A teacher needs its examples, given with --teacher, and the compact preset.")
    inputs = [path for file in files.values() for path in input_paths(file)]
    refuse_overwriting_inputs(prepared_files(out), [*inputs, Path(settings.data.vectors)])
    report = Report()
    with locked(out, "preprocess"):
        if not overwrite and (taken := [path for path in prepared_files(out) if path.exists()]):
            held = "prepared data" if taken[0].name == MANIFEST else f"a file named {taken[0].name}"
            raise QgenError(f"{out}: already holds {held}. Pass --overwrite to replace it, or another --out.")
        progress("Reading the examples")
        train, dev, test = (_read(files[split], report) if split in files else None for split in SPLITS)
        splits = make_splits(train or [], dev, test, settings.data.split)
        if TEACHER in files:
            splits[TEACHER] = _read_teacher(files[TEACHER], [*splits["dev"], *splits["test"]], report)
        parses = _read_parses(files[PARSES], [*splits["train"], *splits.get(TEACHER, ())]) if PARSES in files else []
        report.parsed = len(parses)

        progress("Learning the vocabulary")
        # On the training passages, a teacher mostly repeats words that are already counted.
        passages = {one.context for one in splits["train"]}
        read = [*splits["train"], *(one for one in splits.get(TEACHER, ()) if one.context not in passages)]
        texts = [*dict.fromkeys(one.context for one in read), *(one.question or "" for one in read)]
        learn = train_pieces if settings.data.tokenizer == "pieces" else train_words
        tokenizer = learn(texts, settings.data.vocabulary_size)
        report.vocabulary_size = len(tokenizer)
        vectors = None
        if settings.data.vectors:
            progress("Reading the word vectors")
            vectors = borrow_vectors(settings.data.vectors, tokenizer.vocabulary, settings.model.embedding_width)
            report.with_vectors = int(vectors.any(1).sum())
            prepared = replace(prepared, overrides=overrides | {"model.embedding_width": vectors.shape[1]})

        progress("Writing the splits")
        report.splits = {split: _summarise(examples, tokenizer) for split, examples in splits.items()}
        write_prepared(prepared, splits, tokenizer, vectors, parses, report.set_aside)
    return report


def _read(path: Path, report: Report) -> list[Example]:
    examples, bad = [], []
    contexts: dict[str, str] = {}
    for row in read_examples(path, need_questions=True):
        if row.example:
            context = contexts.setdefault(row.example.context, row.example.context)
            examples.append(row.example if context is row.example.context else replace(row.example, context=context))
            report.repairs.update(row.repairs)
        elif row.unanswerable:
            report.unanswerable += 1
        else:
            bad.append({"place": row.place, "problem": row.problem, "row": row.raw})
    total = len(examples) + len(bad)
    if not total:
        raise QgenError(f"{path}: holds no example with an answer.")
    if not examples or len(bad) > max(_FEW, _FEW_SHARE * total):
        raise QgenError(
            f"{bad[0]['place']}: {bad[0]['problem']} In all, {len(bad):,} of the file's {total:,} examples "
            "are bad, so check that its columns hold what their names say."
        )
    report.set_aside += bad
    return examples


def _read_teacher(path: Path, held_out: list[Example], report: Report) -> list[Example]:
    examples, passages = _read(path, report), {example.context for example in held_out}
    kept = [example for example in examples if example.context not in passages]
    report.held_out = len(examples) - len(kept)
    if not kept:
        raise QgenError(f"{path}: all its passages are in the dev or test split. Give the teacher training passages.")
    return kept


def _read_parses(path: Path, trained_on: list[Example]) -> list[Parse]:
    passages = {example.context for example in trained_on}
    parses = {parse.context: parse for parse in read_parses(path) if parse.context in passages}
    if not parses:
        raise QgenError(f'{path}: no "context" in it is a training passage. Parse the passages exactly as they stand.')
    return list(parses.values())


def _summarise(examples: list[Example], tokenizer: Tokenizer) -> SplitSummary:
    def lengths(texts: list[str]) -> tuple[int, int]:
        sample = [*texts[:: len(texts) // 500 + 1], max(texts, key=len)]
        counts = [len(tokenizer.encode(text)) for text in sample]
        return int(np.median(counts)), max(counts)

    passages = list(dict.fromkeys(example.context for example in examples))
    questions = [example.question or "" for example in examples]
    return SplitSummary(len(examples), len(passages), lengths(passages), lengths(questions))
