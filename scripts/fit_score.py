"""Fit the weights behind a pair's score: `draw` pairs, label each, then `fit`.

A label is 0 for an unsound pair, 0.3 for a sound one that a teacher would edit or drop, and 1 for one fit to keep.
"""

import csv
import json
import random
import sys
from pathlib import Path

import numpy as np
import typer

import qgen
from qgen.features.windows import encode_passage
from qgen.quiz.answers import likeliest_first, pick_answers, with_mentions
from qgen.quiz.drafts import draft_questions, faithful
from qgen.quiz.flaws import is_askable

app = typer.Typer(add_completion=False)
_PENALTY = 4.0  # On the squared weights of the standardised signs. There are few labels for so many signs.


@app.command()
def draw(files: list[Path], each: int = 30, share: float = 0.5, model: str | None = None, seed: int = 0) -> None:
    """Print EACH random pairs of every file, from the likeliest SHARE of its answers, as JSON Lines with signs."""
    writer = faithful(qgen.load(model).writer)
    for path in files:
        texts = [passage.text for document in qgen.read_documents(path) for passage in document.passages]
        passages = [encode_passage(text, writer.bundle.tokenizer) for text in texts]
        answers = [answer for found in pick_answers(passages, writer) for answer in found if is_askable(answer)]
        answers = likeliest_first(with_mentions(answers, passages))[: round(share * len(answers))]
        answers = random.Random(seed).sample(answers, min(2 * each, len(answers)))
        drafts = [draft for draft in draft_questions(answers, writer, writer.settings.beam) if not draft.flawed]
        for draft in drafts[:each]:
            pair = draft.pair(path.name)
            shown = {"question": pair.question, "answer": pair.answer, "sentence": pair.context[slice(*pair.sentence)]}
            print(json.dumps({**shown, "context": pair.context, "score": pair.score, "signs": draft.signs}))


@app.command()
def fit(people: Path, teacher: Path) -> None:
    """Print qgen/assets/score.json, from a CSV file for each style with a column for each sign and one for `sound`."""
    print(json.dumps({"people": _fitted(people), "teacher": _fitted(teacher)}, indent=2))


def _fitted(labels: Path) -> dict[str, dict[str, float]]:
    with labels.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    names = [name for name in rows[0] if name != "sound"]
    signs = np.array([[row[name] for name in names] for row in rows], float)
    sound = np.array([row["sound"] for row in rows], float)
    means, deviations = signs.mean(0), signs.std(0) + 1e-9
    inputs = np.column_stack([(signs - means) / deviations, np.ones(len(rows))])

    folds, held_out = np.arange(len(rows)) % 10, np.zeros(len(rows))
    for fold in range(10):
        held_out[folds == fold] = inputs[folds == fold] @ _logistic(inputs[folds != fold], sound[folds != fold])
    quarters = [f"{(part > 0).mean():.0%}" for part in np.array_split(sound[held_out.argsort()], 4)]
    print(f"{labels}: sound pairs in each quarter by cross-validated score:", *quarters, file=sys.stderr)

    weights = _logistic(inputs, sound) / np.append(deviations, 1)
    return {
        "weights": dict(zip([*names, "intercept"], weights.round(4).tolist(), strict=True)),
        "means": dict(zip(names, means.round(4).tolist(), strict=True)),
    }


def _logistic(inputs: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """Newton's method. The last weight is the intercept, which is not penalised."""
    weights = np.zeros(inputs.shape[1])
    penalty = np.diag([_PENALTY] * (len(weights) - 1) + [0])
    for _ in range(20):
        chance = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (chance * (1 - chance)) @ inputs + penalty
        weights -= np.linalg.solve(curvature, inputs.T @ (chance - sound) + penalty @ weights)
    return weights


if __name__ == "__main__":
    app()
