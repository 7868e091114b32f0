"""Print the performance table: python -m scripts.benchmarks TRAIN DEV, with SQuAD's two files."""

import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path

import typer

import qgen
from qgen.config import Style
from qgen.decoding.forcing import fit_questions
from qgen.readers.examples import read_examples
from qgen.records import Example
from qgen.storage import write_lines
from scripts.benchmarks import peers, processes
from scripts.benchmarks.arithmetic import gigaflop
from scripts.benchmarks.clients import run_clients

REFERENCE_GFLOPS = 185
Rows = Iterator[tuple[str, str]]


@dataclass
class Benchmarks:
    """Each public method gives rows of the table."""

    train: Path
    dev: Path
    folder: Path
    gflops: float

    @cached_property
    def _examples(self) -> list[Example]:
        return [row.example for row in read_examples(self.dev, need_questions=True) if row.example]

    @cached_property
    def _sample(self) -> list[Example]:
        return random.Random(0).sample(self._examples, 192)

    def _scaled(self, rate: float, unit: str, work: float) -> str:
        """`work` is the GFLOP that the sample takes."""
        share = rate * work / len(self._sample) / self.gflops
        scaled = f"{rate * REFERENCE_GFLOPS / self.gflops:.1f} per {REFERENCE_GFLOPS}"
        return f"{rate:.1f} {unit}/s, {scaled}, {share:.0%} of the machine's limit"

    def writing(self) -> Rows:
        cost = processes.qgen("generate", "--input", self.dev, "--out", self.folder / "written")
        rate = len(self._examples) / cost.seconds
        generator, t5, sample = qgen.load(), peers.FastT5(self.folder), self._sample
        work = gigaflop(generator.writer.bundle.network, lambda: list(generator.writer.write(sample)))
        yield "`qgen generate`, whole process", f"{self._scaled(rate, 'questions', work)}, {cost.gigabytes:.2f} GB"
        generator = qgen.load()  # One that has read none of the sample's words.
        paragraphs = [example.context for example in sample]
        windows = [
            window.passage.text[slice(*window.passage.characters(window.extent))]
            for window in generator.writer.windows(sample)
        ]
        for name, theirs in (
            ("T5-small, CTranslate2, the paragraph", t5.rate(paragraphs)),
            ("T5-small, CTranslate2, our window", t5.rate(windows)),
            ("T5-small, transformers, the paragraph", peers.transformers_rate(paragraphs[:48])),
        ):
            yield name, f"{theirs:.1f} questions/s: qgen is {rate / theirs:.1f} times as fast"
        alone = [peers.seconds(lambda: generator.question(e.context, e.answer, e.answer_start)) for e in sample[:41]]  # noqa: B023
        ours, theirs = statistics.median(alone[1:]), statistics.median(t5.latencies(paragraphs[1:41]))
        yield (
            "one question, Python, warm",
            f"{ours * 1e3:.1f} ms; T5 {theirs * 1e3:.0f} ms, {theirs / ours:.1f} times that",
        )
        served = run_clients(self._examples, clients=16, seconds=60)
        yield (
            "HTTP, 16 clients for a minute",
            f"{served.questions_per_second:.0f} questions/s, {served.questions_per_second / rate:.0%} of the batch rate"
            f"; {served.errors} errors; {served.same_share:.1%} as when alone",
        )

    def starting(self) -> Rows:
        (self.folder / "one.txt").write_text(self._examples[0].context, "utf-8")
        commands = {
            "`qgen --help`": ("-m", "qgen", "--help"),
            "`qgen ask` on a paragraph": ("-m", "qgen", "ask", self.folder / "one.txt"),
            '`python -c "import torch"`': ("-c", "import torch"),
        }
        for name, command in commands.items():
            yield name, f"{statistics.median(processes.python(*command).seconds for _ in range(3)):.2f} s"

    def asking(self) -> Rows:
        rows = read_examples(self.train, need_questions=True)
        paragraphs = list(dict.fromkeys(row.example.context for row in rows if row.example))
        for words in (100_000, 1_000_000):
            book = self.folder / "book.txt"
            book.write_text(" ".join("\n\n".join(paragraphs).split(" ")[:words]), "utf-8")
            cost = processes.qgen("ask", book, "-n", 50, "--out", self.folder / "book.jsonl", "--overwrite")
            text = " ".join(book.read_text("utf-8").split())
            pairs = map(json.loads, (self.folder / "book.jsonl").read_bytes().splitlines())
            tenths = {10 * place // len(text) for pair in pairs if (place := text.find(pair["context"][:40])) >= 0}
            spread = f"pairs from {len(tenths)} of its tenths"
            yield f"`qgen ask -n 50`, {words:,} words", f"{cost.seconds:.1f} s, {cost.gigabytes:.2f} GB, {spread}"

    def scoring(self) -> Rows:
        from qgen.text.words import scoring_tokens

        lines = [scoring_tokens(example.question or "", False) for example in self._examples]
        for name, shift in (("generated.txt", 0), ("golden.txt", 1)):
            text = "".join(f"{lines[(index + shift) % len(lines)]}\n" for index in range(100_000))
            (self.folder / name).write_text(text, "utf-8")
        yield "`qgen evaluate`, 100,000 lines", f"{processes.qgen('evaluate', self.folder).seconds:.1f} s"

    def _training(self, preset: str, steps: int) -> Rows:
        data, run = self.folder / f"{preset}-data", self.folder / preset
        cost = processes.qgen("preprocess", "--train", self.train, "--dev", self.dev, "--preset", preset, "--out", data)
        yield f"`qgen preprocess`, `{preset}`", f"{cost.seconds:.0f} s, {cost.gigabytes:.2f} GB"
        options = ("--precision", "float32", "--set", f"log_every={steps // 6}", "--set", "validation_size=16")
        cost = processes.qgen("train", "--data", data, "--out", run, "--max-steps", steps, *options)
        rate, writer = processes.training_rate(run), qgen.load(run).writer
        windows = list(writer.windows(self._sample))
        questions = [writer.bundle.tokenizer.encode(example.question or "").keys for example in self._sample]

        def forward() -> None:
            for window, question in zip(windows, questions, strict=True):  # One at a time, to count no padding.
                fit_questions([window], [question], writer.bundle, writer.compute, Style())

        work = 3 * gigaflop(writer.bundle.network, forward)  # Going backward takes twice as much again.
        yield f"training `{preset}`, float32", f"{self._scaled(rate, 'examples', work)}, {cost.gigabytes:.2f} GB"

    def compact(self) -> Rows:
        return self._training("compact", 96)

    def paper(self) -> Rows:
        yield from self._training("paper", 12)
        # An untrained model may write to the longest length, so it is held to the mean of a trained one's.
        writer = qgen.load(self.folder / "paper", settings={"min_length": 12, "max_length": 12}).writer
        start = time.perf_counter()
        work = gigaflop(writer.bundle.network, lambda: list(writer.write(self._sample)))
        rate = len(self._sample) / (time.perf_counter() - start)
        yield "`paper` at beam 10, 12 tokens", self._scaled(rate, "questions", work)

    def _copies(self, count: int) -> Path:
        """That many of the training examples as JSON Lines, with each round of passages made different."""
        examples = [row.example for row in read_examples(self.train, need_questions=True) if row.example]
        path = self.folder / "copies.jsonl"
        rows = (
            {"context": f"{one.context} Copy {number // len(examples)}.", "question": one.question}
            | {"answer": one.answer, "answer_start": one.answer_start}
            for number, one in zip(range(count), cycle(examples))
        )
        write_lines(path, map(json.dumps, rows))
        return path

    def scale(self) -> Rows:
        data, source = self.folder / "large", self._copies(870_000)
        cost = processes.qgen("preprocess", "--train", source, "--dev", self.dev, "--out", data)
        yield "`qgen preprocess`, 870,000 examples", f"{cost.seconds:.0f} s, {cost.gigabytes:.2f} GB"
        cost = processes.qgen("train", "--data", data, "--out", data / "run", "--max-steps", 10)
        yield "`qgen train`, ten steps on them", f"{cost.seconds:.0f} s, {cost.gigabytes:.2f} GB"

    def streaming(self) -> Rows:
        """With a tiny model, since memory is the question and the shipped one would take half an hour."""
        data, run = self.folder / "tiny-data", self.folder / "tiny"
        sizes = ("width=16", "embedding_width=16", "encoder_layers=1", "shortlist=50", "beam=1", "max_length=6")
        processes.qgen("preprocess", "--train", self.dev, "--out", data, *(f"--set={size}" for size in sizes))
        processes.qgen("train", "--data", data, "--out", run, "--max-steps", 5)
        for count in (50_000, 500_000):
            cost = processes.qgen("generate", "--model", run, "--input", self._copies(count))
            yield f"`qgen generate`, a tiny model, {count:,} answers", f"{cost.seconds:.0f} s, {cost.gigabytes:.2f} GB"


def main(train: Path, dev: Path, only: str = "writing,starting,asking,scoring,compact,paper,scale,streaming") -> None:
    """Run it on an idle machine."""
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = Benchmarks(train, dev, Path(folder), peers.gflops())
        print(f"| what | measured |\n|---|---|\n| the machine, float32 | {benchmarks.gflops:.0f} GFLOPS |")
        for name in only.split(","):
            for what, measured in getattr(benchmarks, name)():
                print(f"| {what} | {measured} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
