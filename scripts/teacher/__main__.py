"""python -m scripts.teacher EXAMPLES FOLDER [PARSER]

Writes the teacher's examples for each stage of training, first.jsonl and last.jsonl, and parses.jsonl.
"""

import json
import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc

from qgen.readers.examples import read_examples
from qgen.records import Example
from qgen.storage import write_lines
from scripts.teacher.people import People
from scripts.teacher.questions import questions
from scripts.teacher.written import written_rows

_SHORT = 11  # Words. Most of the rules' clumsy questions are longer.
_KEPT = 0.24  # Of the short ones in the last stage, so that the written questions set the style.


def rule_rows(parse: Doc, people: People, chance: random.Random) -> Iterator[dict[str, Any]]:
    for asked in (asked for sentence in parse.sents for asked in questions(sentence, people)):
        words = asked.answer
        if len(words) > 1 and words[0].lower_ in ("the", "a", "an") and chance.random() < 0.4:
            words = words[1:]  # As people often mark it.
        answer = parse[words[0].i : words[-1].i + 1]
        row = {"context": parse.text, "answer": answer.text, "answer_start": answer.start_char}
        yield row | {"question": asked.question}


def parse_row(parse: Doc, people: People) -> dict[str, Any]:
    words = [word for word in parse if not word.is_space]
    places = {word.i: place for place, word in enumerate(words)}
    pronouns = (people.pronoun(word) or "" if word.pos_ in ("NOUN", "PROPN") else "" for word in words)
    return {
        "context": parse.text,
        "starts": [word.idx for word in words],
        "heads": [places.get(word.head.i, place) for place, word in enumerate(words)],
        "labels": [f"{one.tag_} {one.dep_} {one.ent_type_} {who}" for one, who in zip(words, pronouns, strict=True)],
    }


def write(examples: Sequence[Example], written: list[dict[str, str]], parses: Mapping[str, Doc], folder: Path) -> None:
    people, chance = People(examples, parses), random.Random(0)
    passages = dict.fromkeys(example.context for example in examples)
    rows = [row for passage in passages for row in rule_rows(parses[passage], people, chance)]
    few = [row for row in rows if len(row["question"].split()) <= _SHORT and chance.random() < _KEPT]
    write_lines(folder / "first.jsonl", map(json.dumps, rows + written))
    write_lines(folder / "last.jsonl", map(json.dumps, few + written))
    write_lines(folder / "parses.jsonl", (json.dumps(parse_row(parse, people)) for parse in parses.values()))


def main(source: str, folder: str, parser: str = "en_core_web_md") -> None:
    examples = [row.example for row in read_examples(Path(source), need_questions=True) if row.example]
    written = list(written_rows())
    passages = list(dict.fromkeys([*(one.context for one in examples), *(row["context"] for row in written)]))
    parses = dict(zip(passages, spacy.load(parser).pipe(passages, batch_size=64), strict=True))
    write(examples, written, parses, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
