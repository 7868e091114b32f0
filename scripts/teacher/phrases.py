"""A parsed phrase without its asides, and words back to text."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Token

Word = Token | str

BREAKS = {",", ";", ":", "—", "–", "--"}
_ASIDES = {"appos", "relcl", "acl", "advcl", "prep", "advmod", "amod", "parataxis", "dep", "npadvmod", "ccomp"}
# These tie a sentence to the one before, and mean nothing in a question.
_LINKS = {
    *("also", "however", "then", "thus", "therefore", "hence", "moreover", "furthermore", "nevertheless", "again"),
    *("nonetheless", "instead", "meanwhile", "consequently", "subsequently", "likewise", "similarly", "indeed"),
    *("additionally", "too", "though", "accordingly", "thereby", "conversely", "thereafter", "otherwise"),
}
_LINKING_NOUNS = {"example", "instance", "addition", "contrast", "fact", "turn", "result", "hand", "course", "general"}


def child(token: Token, *relations: str) -> Token | None:
    return next((one for one in token.children if one.dep_ in relations), None)


def in_brackets(token: Token) -> bool:
    before = [one.text for one in token.doc[token.sent.start : token.i + 1]]
    opened = before.count("(") + before.count("[") - before.count(")") - before.count("]")
    return opened > 0 or token.text in (")", "]")


def is_set_off(token: Token) -> bool:
    """Whether a comma or a dash stands between a phrase and its head, on its left."""
    edge = token.left_edge
    return token.i > token.head.i and (edge.text in BREAKS or edge.nbor(-1).text in BREAKS)


def is_link(token: Token) -> bool:
    noun = child(token, "pobj", "amod")
    if token.dep_ == "prep" and noun is not None:
        return noun.lower_ in _LINKING_NOUNS and not child(noun, "prep") and token.lower_ in ("for", "in", "as", "on")
    return token.dep_ == "advmod" and token.lower_ in _LINKS and token.head.pos_ in ("VERB", "AUX")


def _is_aside(token: Token) -> bool:
    if token.dep_ in ("appos", "npadvmod") and token.n_rights <= 1 and token.ent_type_ == token.head.ent_type_ == "GPE":
        return False  # "Austin, Texas"
    if token.ent_iob_ == "I" and token.left_edge.ent_iob_ == "I":
        return False
    return is_link(token) or (token.dep_ in _ASIDES and is_set_off(token))


def phrase(head: Token, without: Iterable[Token] = ()) -> list[Token]:
    """The words under `head`, less asides, brackets and everything under `without`."""
    left_out = set(without)

    def gather(token: Token) -> list[Token]:
        kept = (one for one in token.children if one not in left_out and not _is_aside(one))
        return [token, *(word for one in kept for word in gather(one))]

    words = sorted((word for word in gather(head) if not in_brackets(word) and not word.is_space), key=lambda w: w.i)
    places = {word.i for word in words if word.text not in BREAKS}
    return [word for word in words if word.text not in BREAKS or {word.i - 1, word.i + 1} <= places]


def is_cut_list(head: Token) -> bool:
    """Whether the parser took the rest of a list for an aside, so that `phrase` gives only its start."""
    asides = (one for one in head.subtree if one.dep_ == "appos" and _is_aside(one) and not in_brackets(one))
    return any(child(one, "conj", "appos") and not child(one, "det") for one in asides)


def is_whole(words: Sequence[Token]) -> bool:
    """Whether the words stand side by side in the passage."""
    return bool(words) and words[-1].i - words[0].i == len(words) - 1


def spell(words: Sequence[Word]) -> str:
    text, last = "", None
    for word in words:
        if isinstance(word, str):
            text += f" {word}"
        else:
            follows = isinstance(last, Token) and last.i == word.i - 1
            tight = not word.nbor(-1).whitespace_ if follows else word.tag_ in ("POS", ",")
            opens = word.is_sent_start and word.pos_ != "PROPN" and word.is_title and word.text != "I"
            text += ("" if tight else " ") + (word.lower_ if opens and word.ent_type_ != "NORP" else word.text)
        last = word
    return text.strip()
