"""Write the teacher's questions about a file's passages: python -m scripts.teacher EXAMPLES OUT.jsonl [PARSER]"""

import json
import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import spacy
from spacy.tokens import Doc

from qgen.readers.examples import read_examples
from qgen.records import Example
from qgen.storage import write_lines
from scripts.teacher.people import People
from scripts.teacher.questions import questions


def rows(examples: Sequence[Example], parses: Mapping[str, Doc]) -> Iterator[str]:
    people, chance = People(examples, parses), random.Random(0)
    for passage, parse in parses.items():
        for asked in (asked for sentence in parse.sents for asked in questions(sentence, people)):
            words = asked.answer
            if len(words) > 1 and words[0].lower_ in ("the", "a", "an") and chance.random() < 0.4:
                words = words[1:]  # As people often mark it.
            answer = parse[words[0].i : words[-1].i + 1]
            row = {"context": passage, "answer": answer.text, "answer_start": answer.start_char}
            yield json.dumps(row | {"question": asked.question})


def main(source: str, out: str, parser: str = "en_core_web_md") -> None:
    examples = [row.example for row in read_examples(Path(source), need_questions=True) if row.example]
    passages = list(dict.fromkeys(example.context for example in examples))
    parses = dict(zip(passages, spacy.load(parser).pipe(passages, batch_size=64), strict=True))
    write_lines(Path(out), rows(examples, parses))


if __name__ == "__main__":
    main(*sys.argv[1:])
