"""The clauses that a sentence states as true, each with its own subject."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Span, Token

from scripts.teacher.phrases import BREAKS, Word, child, in_brackets, is_link, is_set_off, phrase

FINITE = ("VBD", "VBZ", "VBP", "MD")
_SUBJECTS = ("nsubj", "nsubjpass")
_STATED = {"although", "though", "while", "whereas", "because", "since"}
_CONDITIONS = {"if", "unless", "when", "once", "until", "whenever"}
_SETTINGS = {"in", "on", "at", "during", "after", "before", "by", "from", "since", "until", "under", "between"}
_SETTINGS |= {"following", "throughout", "around", "within", "according", "upon"}
_COMPLEMENTS = {"dobj", "attr", "acomp", "oprd", "xcomp", "prep", "agent", "prt", "advmod", "npadvmod", "dative"}
_COMPLEMENTS |= {"ccomp", "advcl", "neg"}


@dataclass(frozen=True)
class Clause:
    subject: Token
    subject_words: list[Token]
    verb: Token
    helpers: list[Token]  # Auxiliaries, and the adverbs among them.
    after: list[Token]  # Heads of the phrases that follow the verb.
    fronted: list[Token]  # Heads of the times, places and conditions that open the clause.
    apart: list[Token]  # Heads that can be asked about, and are left out of other questions.
    borrowed: bool  # Whether the subject was brought in for a pronoun.

    @property
    def finite(self) -> Token:
        return next(word for word in [*self.helpers, self.verb] if word.tag_ in FINITE)

    def stated(self) -> list[Word]:
        """The verbs in a statement's order."""
        return [*self.helpers, self.verb]

    def inverted(self) -> list[Word]:
        """The verbs and the subject in a question's order: "did Luther preach"."""
        finite = self.finite
        if finite != self.verb or finite.lemma_ == "be":
            return [finite, *self.subject_words, *(word for word in self.stated() if word is not finite)]
        support = {"VBD": "did", "VBZ": "does", "VBP": "do"}.get(finite.tag_, "did")
        plain = self.verb if finite.tag_ == "VBP" else self.verb.lemma_.lower()
        return [support, *self.subject_words, *self.helpers, plain]


def _marker(verb: Token) -> str:
    first = next(word for word in verb.subtree if not word.is_punct or word == verb)
    return first.lower_


def _is_stated(verb: Token) -> bool:
    if verb.dep_ == "conj":
        conjunction = child(verb.head, "cc")
        return verb.head.pos_ in ("VERB", "AUX") and _is_stated(verb.head) and str(conjunction) not in ("or", "nor")
    if verb.dep_ == "ccomp":  # The first of two clauses joined by a semicolon.
        return verb.head.dep_ == "ROOT" and any(word.text == ";" for word in verb.doc[verb.i : verb.head.i])
    if verb.dep_ == "relcl":
        return _marker(verb) in ("who", "which") and is_set_off(verb)
    return verb.dep_ == "ROOT" or (verb.dep_ == "advcl" and _marker(verb) in _STATED)


def _is_plural(noun: Token) -> bool:
    return noun.tag_ in ("NNS", "NNPS") or child(noun, "conj") is not None


def _antecedent(pronoun: Token) -> Token | None:
    """The last sentence's subject, where it agrees with a pronoun that opens this one."""
    sentence, verb = pronoun.sent, pronoun.head
    if not sentence.start or pronoun.i != sentence.start:
        return None
    last = sentence.doc[sentence.start - 1].sent
    noun = child(last.root, *_SUBJECTS)
    if noun is None or noun.pos_ not in ("NOUN", "PROPN") or last.root.tag_ == "VBG":
        return None
    if pronoun.i - noun.left_edge.i > max(11, 35 - len(sentence)):
        return None  # It would lie outside the model's window.
    people = {entity.root.lower_ for entity in last.ents if entity.label_ == "PERSON"}
    if pronoun.lower_ in ("he", "she"):
        return noun if people == {noun.lower_} and not _is_plural(noun) else None
    if pronoun.lower_ == "they":
        return noun if _is_plural(noun) and sum(map(_is_plural, (one.root for one in last.noun_chunks))) <= 2 else None
    dummy = child(verb, "ccomp", "xcomp", "advcl") or (verb.lemma_ == "be" and child(verb, "acomp"))
    plain = noun.ent_type_ != "PERSON" and not _is_plural(noun) and not child(last.root, "dobj", "ccomp")
    return noun if pronoun.lower_ == "it" and plain and not dummy else None


def _clause(verb: Token) -> Clause | None:
    first = verb
    while first.dep_ == "conj" and not child(first, *_SUBJECTS, "expl"):
        first = first.head
    subject = child(first, *_SUBJECTS, "expl")
    if subject is None or subject.i > first.i or sum(one.dep_ in _SUBJECTS for one in first.children) > 1:
        return None
    helpers = [
        word
        for one in verb.lefts
        if one.i > subject.i and one.dep_ in ("aux", "auxpass", "neg", "advmod") and not is_link(one)
        if one.right_edge.nbor().text not in BREAKS
        for word in phrase(one)
    ]
    if not any(word.tag_ in FINITE for word in [*helpers, verb]):
        if first == verb or first.tag_ != verb.tag_ or (child(verb, "dobj") and child(first, "auxpass")):
            return None
        helpers = [one for one in first.lefts if one.dep_ in ("aux", "auxpass")] + helpers
    elif first != verb and verb.tag_ == "VBD" and not helpers and child(first, "aux", "auxpass"):
        # It may be a participle that the parser took for a past tense.
        is_past = child(verb, "dobj", "attr") and not child(first, "aux")
        if not is_past:
            return None
    finite = [word for word in [*helpers, verb] if word.tag_ in FINITE]
    if len(finite) != 1 or (first != verb and (child(first, "neg") or subject.dep_ == "expl")):
        return None
    if any(word.dep_ == "neg" or word.lower_ in ("to", "'s", "’s") for word in helpers):
        return None

    noun, dropped = subject, []
    if subject.tag_ in ("WP", "WDT"):
        # The parser often hangs such a clause on the wrong noun, so it must be the only one that stands just before.
        noun, dropped = first.head, [first]
        if first.dep_ != "relcl" or noun.i != subject.i - 2 or noun.head.lower_ == "of" or noun.dep_ == "conj":
            return None
        if noun.ent_type_ in ("DATE", "CARDINAL") or noun.pos_ != "PROPN":
            return None
    elif subject.tag_ == "PRP":
        noun = _antecedent(subject) or subject

    after, fronted, apart = [], [], []
    for one in verb.children:
        if is_link(one) or in_brackets(one) or one.dep_ in ("punct", "cc", "conj", "mark", "parataxis"):
            continue
        condition = one.dep_ == "advcl" and _marker(one) in _CONDITIONS
        if one.i < verb.i:
            setting = (one.dep_ == "prep" and one.lower_ in _SETTINGS) or one.dep_ == "npadvmod"
            if condition or setting:
                fronted.append(one)
            elif one.dep_ in ("prep", "advcl"):
                apart.append(one)
            elif one.dep_ in ("dobj", "ccomp", "attr", "acomp", "dep", "preconj") and not _is_stated(one):
                return None
        elif (
            one.dep_ not in _COMPLEMENTS
            or one.dep_ == "neg"
            or (is_set_off(one) and one.dep_ not in ("prep", "advcl", "advmod", "npadvmod"))
        ):
            return None
        elif not condition and (is_set_off(one) or (one.dep_ == "advcl" and _marker(one) in (*_STATED, "so", "as"))):
            apart.append(one)
        else:
            after.append(one)
    shares_its_object = child(verb, "conj") and not after
    if shares_its_object or (first != verb and any(_marker(one) in _CONDITIONS for one in first.lefts)):
        return None
    borrowed = noun != subject and not dropped
    return Clause(noun, phrase(noun, dropped), verb, helpers, after, fronted, apart, borrowed)


def is_plain(sentence: Span) -> bool:
    """Whether it is a whole statement, short and ordinary enough for its parse to be trusted."""
    opening, text = sentence[0].text, sentence.text.rstrip()
    return len(sentence) <= 70 and opening[0].isupper() and text.endswith((".", '."')) and "[" not in text


def clauses(sentence: Span) -> Iterator[Clause]:
    for verb in sentence:
        if verb.pos_ not in ("VERB", "AUX") or in_brackets(verb) or not _is_stated(verb):
            continue
        if (clause := _clause(verb)) and clause.subject_words:
            yield clause
