"""What in a noun phrase can be an answer, and the words that ask for it: "who", "how many ships", "which city"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Token

from scripts.teacher.people import People
from scripts.teacher.phrases import Word, child, is_cut_list, is_whole, phrase

PLACES = ("GPE", "LOC", "FAC")
MEASURES = ("DATE", "TIME", "QUANTITY", "MONEY", "PERCENT", "CARDINAL", "ORDINAL")
_NAMED_WITH_OF = {"city", "town", "village", "island", "province", "county", "port"}
_VAGUE = {"this", "these", "that", "those", "such", "other", "another", "same", "no", "neither", "latter", "former"}
# Nouns that make an idiom with their verb, or only count the noun after them.
_EMPTY = {"place", "part", "advantage", "use", "rise", "way", "effect", "role", "number", "variety", "lot", "range"}
_EMPTY |= {"time", "thing", "case", "order", "term", "fact", "result", "example", "kind", "type", "majority", "end"}
_EMPTY |= {"honor", "honour", "favor", "favour", "response", "addition", "conjunction", "accordance", "attempt"}
_EMPTY |= {"mean", "means", "context", "form", "exception", "purpose", "basis", "process"}
_POINTING = {"the", "his", "her", "its", "their"}
_SIZES = {"long", "high", "tall", "wide", "deep", "thick", "old"}
_YEAR = re.compile(r"1\d{3}|20\d\d")


@dataclass(frozen=True)
class Opening:
    words: list[Word]
    answer: list[Token]
    bare: bool = False  # A pronoun alone, which is singular whatever its answer.


def is_year(words: list[Token]) -> bool:
    return len(words) == 1 and bool(_YEAR.fullmatch(words[0].text))


def is_vague(words: list[Token]) -> bool:
    return any(word.lower_ in _VAGUE and word.dep_ != "mark" and word.tag_ != "WDT" for word in words)


def _counted(noun: Token, words: list[Token]) -> Iterator[Opening]:
    number = child(noun, "nummod")
    if number is None or number not in words or number.i > noun.i:
        return
    if child(noun, "conj", "poss") or number.lower_ == "one":
        return
    count = phrase(number)
    rest: list[Word] = [word for word in words if word.i > count[-1].i]
    if noun.lower_ in ("%", "percent"):
        if child(noun, "prep") and noun.nbor().lower_ == "of":
            share = [word for word in words if word.i <= noun.i]
            yield Opening(["what percentage", *words[len(share) :]], share)
    elif noun.tag_ == "NNS" and not is_year([number]) and words[0].lower_ not in ("the", "these", "those", "all"):
        yield Opening(["how many", *rest], count)


def _named(noun: Token, words: list[Token]) -> Iterator[Opening]:
    """A name beside the noun for its kind: "the physicist Niels Bohr", "the city of Ghent"."""
    if child(noun, "conj"):
        return
    name = child(noun, "appos")
    if noun.lower_ in _NAMED_WITH_OF and (link := child(noun, "prep")) and link.lower_ == "of":
        name = child(link, "pobj")
    if name is not None and noun.tag_ == "NN" and name.pos_ == "PROPN" and name in words and not child(name, "conj"):
        kind = [word for word in words if word.i <= noun.i and word.dep_ != "det"]
        if not child(noun, "poss") and words[-1].i <= name.right_edge.i:
            yield Opening(["which", *kind], phrase(name))
    elif noun.ent_type_ == "PERSON" and words[-1] == noun:
        title = [word for word in words if word.ent_type_ != "PERSON" and word.dep_ != "det"]
        if title and title[-1].tag_ == "NN" and not any(word.dep_ == "poss" for word in title):
            yield Opening(["which", *title], [word for word in words if word.i > title[-1].i])


def noun_openings(noun: Token, words: list[Token], people: People) -> Iterator[Opening]:
    """The ways to ask about a noun phrase, whose pruned `words` are given."""
    if not words:
        return
    if noun.ent_type_ == "MONEY" and noun.pos_ == "NUM" and words[-1].ent_type_ == "MONEY":
        yield Opening(["how much"], words, bare=True)
    if noun.pos_ not in ("NOUN", "PROPN") or is_vague(words) or is_cut_list(noun):
        return
    parts = [*_counted(noun, words), *_named(noun, words)]
    yield from parts
    owner = child(noun, "poss")
    if owner is not None and owner.ent_type_ == "PERSON" and not child(noun, "conj"):
        name = [word for word in phrase(owner) if word.tag_ != "POS"]
        yield Opening(["whose", *(word for word in words if word.i > owner.right_edge.i)], name)
    if parts or noun.ent_type_ in MEASURES or (noun.lemma_ in _EMPTY and noun.pos_ == "NOUN"):
        return
    points_back = len(words) == 2 and words[0].lower_ in _POINTING and noun.pos_ == "NOUN"  # "the city", "his idea"
    if not points_back and (pronoun := people.pronoun(noun)):
        yield Opening([pronoun], words, bare=True)


def size_opening(adjective: Token) -> Opening | None:
    """ "40 metres long" is asked with "how long"."""
    amount = child(adjective, "npadvmod")
    if adjective.lower_ in _SIZES and amount is not None and not child(adjective, "conj") and is_whole(phrase(amount)):
        return Opening(["how", adjective], phrase(amount))
    return None
