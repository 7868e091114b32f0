"""Whether a noun is asked about with "who" or "what", learnt from which of them the crowdworkers used."""

from collections.abc import Iterable, Mapping

import numpy as np
from spacy.tokens import Doc, Token

from qgen.records import Example

_THING, _PERSON = 0.3, 0.55  # In between, no question is asked.


def _signs(noun: Token) -> np.ndarray:
    kinds = [noun.ent_type_ == kind for kind in ("PERSON", "ORG", "GPE", "NORP")]
    return np.array([*(noun.vector / (noun.vector_norm or 1)), *kinds, noun.pos_ == "PROPN", 1.0], np.float32)


class People:
    def __init__(self, examples: Iterable[Example], parses: Mapping[str, Doc]) -> None:
        signs, said_who = [], []
        for example in examples:
            opening = (example.question or "").lower().split()[:2]
            span = parses[example.context].char_span(*example.span, alignment_mode="expand")
            who = opening[:1] == ["who"]
            bare_what = opening[:1] == ["what"] and opening[-1] in ("is", "was", "are", "were", "did", "does", "do")
            if span and span.root.pos_ in ("NOUN", "PROPN") and (who or bare_what):
                signs.append(_signs(span.root))
                said_who.append(who)
        table = np.array(signs)
        self.weights = np.linalg.solve(table.T @ table + np.eye(table.shape[1]), table.T @ np.array(said_who))

    def pronoun(self, noun: Token) -> str | None:
        personal = float(_signs(noun) @ self.weights)
        if noun.ent_type_ == "PERSON":
            return "who" if personal > _THING else None
        return "who" if personal > _PERSON else "what" if personal < _THING else None
