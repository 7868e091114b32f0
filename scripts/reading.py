"""A reading model answers our questions, and SQuAD's F1 compares its answer with ours."""

import re
import string
from collections import Counter
from collections.abc import Sequence

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

READER = "distilbert/distilbert-base-cased-distilled-squad"
OTHER_READER = "deepset/roberta-base-squad2"
_LONGEST_ANSWER = 30


def normalise(answer: str) -> list[str]:
    """As SQuAD's scorer has it: lower case, no punctuation, no articles."""
    bare = answer.lower().translate(str.maketrans("", "", string.punctuation))
    return re.sub(r"\b(a|an|the)\b", " ", bare).split()


def f1(found: str, wanted: str) -> float:
    ours, theirs = normalise(found), normalise(wanted)
    shared = (Counter(ours) & Counter(theirs)).total()
    return 2 * shared / (len(ours) + len(theirs)) if shared else float(ours == theirs)


@torch.inference_mode()
def read_answers(questions: Sequence[str], contexts: Sequence[str], name: str = READER) -> list[str]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForQuestionAnswering.from_pretrained(name)
    answers = [""] * len(questions)
    order = sorted(range(len(questions)), key=lambda index: len(contexts[index]) + len(questions[index]))
    for start in range(0, len(order), 8):
        members = order[start : start + 8]
        batch = tokenizer(
            [questions[index] for index in members],
            [contexts[index] for index in members],
            truncation="only_second",
            max_length=512,
            padding=True,
            return_tensors="pt",
        )
        output = model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"])
        for row, index in enumerate(members):
            inside = torch.tensor([part == 1 for part in batch.sequence_ids(row)])
            allowed = (inside[:, None] & inside).triu().tril(_LONGEST_ANSWER - 1)
            scores = (output.start_logits[row, :, None] + output.end_logits[row]).masked_fill(~allowed, -torch.inf)
            first, last = divmod(int(scores.argmax()), len(inside))
            offsets = batch.encodings[row].offsets
            answers[index] = contexts[index][offsets[first][0] : offsets[last][1]]
    return answers
