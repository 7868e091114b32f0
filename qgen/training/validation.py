"""Perplexity, token accuracy and BLEU on a fixed sample, and the tuning of the search."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from qgen.bundle import Bundle
from qgen.config import SearchSettings, Style
from qgen.decoding.forcing import fit_questions
from qgen.decoding.writer import QuestionWriter
from qgen.devices import Compute
from qgen.features.windows import cut_windows
from qgen.records import Example
from qgen.scoring.bleu import corpus_bleu
from qgen.text.words import scoring_tokens

COST = 25  # Examples trained for each one validated. One costs at most about two, so this is under a tenth.
_EXPONENTS = (1.0, 0.8, 1.2, 0.6, 1.4)  # Past 1.4 BLEU can still rise, but questions begin to ramble.
_OVERLAPS = (0, 3, 4)  # A model trained only briefly does better when told to follow the text.
_FEWEST_TO_TUNE = 200  # On fewer examples the choice would be noise.
_MOST_TO_TUNE = 2000
_BATCH = 32


@dataclass(frozen=True)
class Validation:
    loss: float
    accuracy: float
    bleu: float
    search: SearchSettings
    generated: list[str]
    golden: list[str]

    def figures(self) -> dict[str, float]:
        return {
            "validation_loss": self.loss,
            "perplexity": math.exp(min(self.loss, 700)),
            "accuracy": self.accuracy,
            "bleu_4": self.bleu,
        }


class Validator:
    def __init__(self, examples: Sequence[Example], size: int, compute: Compute) -> None:
        self.examples, self.compute = examples, compute
        self.size = min(size, len(examples))
        self.order = random.Random(0).sample(range(len(examples)), len(examples))

    def last_size(self, examples_trained: int) -> int:
        """A long run can afford a larger sample at its end."""
        return max(self.size, min(examples_trained // (4 * COST), _MOST_TO_TUNE, len(self.examples)))

    def __call__(self, bundle: Bundle, examples_trained: int | None = None) -> Validation:
        """Given how much was trained, this is a run's last validation, which also tunes the search for BLEU."""
        settings, unspaced = bundle.settings.search, bundle.lexicon.unspaced
        size = self.size if examples_trained is None else self.last_size(examples_trained)
        tunes = examples_trained is not None and settings.tune_length and size >= _FEWEST_TO_TUNE
        examples = [self.examples[index] for index in self.order[:size]]
        windows = list(cut_windows(examples, bundle.tokenizer, bundle.settings.model))
        golden = [scoring_tokens(example.question or "", unspaced) for example in examples]

        outputs = {}
        for overlap in _OVERLAPS if tunes else (settings.overlap,):
            writer = QuestionWriter(bundle, replace(settings, overlap=overlap), self.compute, _BATCH)
            found = list(writer.search(windows))
            for exponent in _EXPONENTS if tunes else (settings.length_exponent,):
                tried = replace(writer.settings, length_exponent=exponent)
                ranker = replace(writer, settings=replace(tried, n_best=1))
                outputs[tried] = [scoring_tokens(ranker.best(*one)[0].text, unspaced) for one in found]
        scores = {tried: corpus_bleu(lines, golden) for tried, lines in outputs.items()}
        best = max(scores, key=scores.__getitem__)

        questions = [bundle.tokenizer.encode(example.question or "").keys for example in examples[: self.size]]
        fits = fit_questions(windows[: self.size], questions, bundle, self.compute, Style())
        tokens = sum(fit.tokens for fit in fits)
        loss = -sum(fit.log_probability for fit in fits) / tokens
        return Validation(loss, sum(fit.guessed for fit in fits) / tokens, scores[best], best, outputs[best], golden)
