"""The model card's figures other than BLEU: faults, the picker, and round trips through a reading model.

python -m scripts.measure_model DATA OUT, where DATA is prepared data and OUT is what `qgen generate` wrote for it.
"""

import json
import random
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import typer

import qgen
from qgen.features.windows import encode_passage
from qgen.preprocess.prepared import open_prepared
from qgen.quiz.answers import likeliest_first, pick_answers
from qgen.readers.documents import find_files
from qgen.records import Document, Example, Passage
from scripts.reading import OTHER_READER, READER, f1, normalise, read_answers

_SHORTEST_PARAGRAPH = 500  # Characters, as in SQuAD.
_NAMES_AND_NUMBERS = re.compile(r"[A-Z][\w'’-]*(?: (?:of |the |de )?[A-Z][\w'’-]*)*|\$?\d[\d,.]*\d%?|\d")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _trigrams(text: str) -> Counter[tuple[str, ...]]:
    words = _words(text)
    return Counter(zip(words, words[1:], words[2:], strict=False))


def _report(name: str, values: Sequence[float]) -> None:
    margin = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    print(f"{name}: {100 * statistics.fmean(values):.2f} ± {100 * margin:.2f} (n = {len(values):,})", flush=True)


def faults(examples: Sequence[Example], questions: Sequence[str], training: Sequence[Example]) -> None:
    known = {word for example in training for word in _words(example.question or "")}
    holds, invents, malformed = [], [], []
    for example, question in zip(examples, questions, strict=True):
        answer = " ".join(_words(example.answer))
        holds.append(bool(answer) and f" {answer} " in f" {' '.join(_words(question))} ")
        invents.append(bool(set(_words(question)) - known - set(_words(example.context))))
        passage = _trigrams(example.context)
        repeats = any(count > max(passage[phrase], 1) for phrase, count in _trigrams(question).items())
        malformed.append(repeats or not question.endswith("?") or "<unk>" in question)
    _report("% that contain their answer", holds)
    _report("% with a word in neither the passage nor a training question", invents)
    _report("% that repeat a phrase, lack their question mark or hold an unknown token", malformed)


def picker(examples: Sequence[Example], generator: qgen.Generator) -> None:
    """A pick counts if it equals a crowdworker's answer after SQuAD's normalisation."""
    wanted = defaultdict(set)
    for example in examples:
        wanted[example.context].add(tuple(normalise(example.answer)))
    bundle = generator.writer.bundle
    picked = pick_answers([encode_passage(text, bundle.tokenizer) for text in wanted], generator.writer)
    systems = {
        "picker": [[answer.text for answer in likeliest_first(answers)] for answers in picked],
        "capitalised phrases and numbers": [_names_and_numbers(text) for text in wanted],
    }
    for name, proposals in systems.items():
        ranked = [list(dict.fromkeys(tuple(normalise(text)) for text in texts)) for texts in proposals]
        pairs = list(zip(ranked, wanted.values(), strict=True))
        _report(f"{name}, precision at 3", [len(gold.intersection(found[:3])) / 3 for found, gold in pairs])
        _report(f"{name}, recall at 10", [len(gold.intersection(found[:10])) / len(gold) for found, gold in pairs])


def _names_and_numbers(text: str) -> list[str]:
    """In text order, without single words that are capitalised only to open a sentence."""
    return [
        found[0]
        for found in _NAMES_AND_NUMBERS.finditer(text)
        if " " in found[0]
        or not found[0].isalpha()
        or text[max(found.start() - 2, 0) : found.start()] not in ("", ". ")
    ]


def round_trip(examples: Sequence[Example], questions: Sequence[str], name: str) -> None:
    found = read_answers(questions, [example.context for example in examples])
    scores = [f1(answer, example.answer) for answer, example in zip(found, examples, strict=True)]
    _report(f"round-trip F1 of {name}", scores)


def asking(passages: Sequence[str], generator: qgen.Generator, reader: str = READER) -> None:
    quizzes = generator.quizzes((Document("", (Passage(text),)) for text in passages), n=3)
    pairs = [pair for quiz in quizzes for pair in quiz.pairs]
    print(f"ask -n 3: {len(pairs) / len(passages):.2f} pairs a paragraph, on {len(passages):,} paragraphs")
    found = read_answers([pair.question for pair in pairs], [pair.context for pair in pairs], reader)
    _report(
        f"ask -n 3, % recovered by {reader}",
        [f1(one, pair.answer) >= 0.6 for one, pair in zip(found, pairs, strict=True)],
    )


def main(
    data: Path,
    out: Path,
    model: str | None = None,
    read: int = 1000,
    paragraphs: int = 300,
    people: bool = True,
    documents: Path | None = None,
) -> None:
    """The reader is slow, so it takes random samples: of READ questions, and of PARAGRAPHS for `ask`.

    A second reader checks `ask` on the paragraphs of DOCUMENTS, a folder, that are as long as SQuAD's.
    """
    prepared, generator = open_prepared(data), qgen.load(model)
    examples = prepared.examples("test")
    with (out / "generated.jsonl").open("rb") as records:
        questions = [json.loads(line)["question"] for line in records]
    faults(examples, questions, prepared.examples("train"))
    picker(examples, generator)
    if chosen := random.Random(0).sample(range(len(examples)), min(read, len(examples))):
        sample = [examples[index] for index in chosen]
        round_trip(sample, [questions[index] for index in chosen], "our questions")
        if people:
            round_trip(sample, [example.question or "" for example in sample], "people's questions")
    passages = list(dict.fromkeys(example.context for example in examples))
    if paragraphs:
        asking(random.Random(0).sample(passages, min(paragraphs, len(passages))), generator)
    if documents:
        texts = [
            one.text for path in find_files([documents]) for file in qgen.read_documents(path) for one in file.passages
        ]
        passages = [text for text in texts if len(text) >= _SHORTEST_PARAGRAPH]
        asking(random.Random(0).sample(passages, min(paragraphs, len(passages))), generator, OTHER_READER)


if __name__ == "__main__":
    typer.run(main)
