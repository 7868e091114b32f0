"""A clause's questions: take one phrase out, put the words that ask for it in front, and turn the verbs round."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Span, Token

from qgen.decoding.verbs import third_person
from scripts.teacher.clauses import Clause, clauses, is_plain
from scripts.teacher.openings import MEASURES, PLACES, Opening, is_vague, is_year, noun_openings, size_opening
from scripts.teacher.people import People
from scripts.teacher.phrases import Word, child, is_cut_list, is_set_off, is_whole, phrase, spell

_EASY, _LONGEST, _LONGEST_ANSWER = 16, 22, 12  # Words. Past the first, phrases that can go are dropped.
_STRANDED = {"of", "to", "with", "for", "from", "by", "as", "on", "into", "in", "about", "against", "upon", "at"}
_DURATION = re.compile(r"(second|minute|hour|day|week|month|year|decade|centurie)s?")
_CALENDAR = re.compile(r"\d{3,4}|century|January|February|March|April|May|June|July|August|ember|October")
_ADJUNCTS = {"during", "after", "before", "despite", "following", "throughout", "while", "due", "because", "since"}
_BROKEN = re.compile(
    r"[;:—/]|\.$|\b(and|or|but)( in|$)|\b(\w+) \3\b|\b(of|from|with|for|in) (to|of|with|that)\b"
    r"|^\w+ \w+ (it|there) the|no longer"
)
_BE = {"are": "is", "were": "was"}
_NO_OBJECT_QUESTION = {"have", "do", "make", "take", "see", "include", "get", "give"}  # Unless more follows.


@dataclass(frozen=True)
class Asked:
    question: str
    answer: list[Token]


@dataclass(frozen=True)
class _Gap:
    opening: Opening
    removed: Token  # The head of what leaves the clause.


def _singular(verb: Token) -> Word:
    if verb.lower_ in _BE:
        return _BE[verb.lower_]
    return third_person(verb.lower_) if verb.tag_ == "VBP" or verb.lower_ in ("have", "do", "go") else verb


def _adverbial(link: Token, noun: Token, words: list[Token]) -> Opening | None:
    """When, how long or where, for a preposition that belongs to a verb."""
    text = spell(words)
    if noun.ent_type_ in ("DATE", "TIME") and not is_vague(words):
        if link.lower_ == "for" and _DURATION.fullmatch(noun.lower_) and words[0].lower_ != "the":
            return Opening(["for how long"], words)
        if _CALENDAR.search(text) and link.lower_ in ("in", "on", "during", "at", "around"):
            return Opening(["in what year" if is_year(words) and link.lower_ == "in" else "when"], words)
        if _CALENDAR.search(text) and link.lower_ in ("since", "until", "by"):
            return Opening([link.lower_, "when"], words)
        if _CALENDAR.search(text) and link.lower_ in ("between", "after", "before"):
            return Opening(["when"], [link, *words])
    elif link.lower_ in ("during", "after", "before") and noun.ent_type_ == "EVENT":
        return Opening(["when"], [link, *words])
    elif noun.ent_type_ in PLACES and link.lower_ in ("in", "at"):
        return Opening(["where"], words)
    elif noun.ent_type_ in PLACES and link.lower_ in ("near", "throughout", "across", "along", "outside"):
        return Opening(["where"], [link, *words])
    return None


def _prepositional(link: Token, clause: Clause, people: People, strands: bool) -> Iterator[_Gap]:
    noun, of_verb = child(link, "pobj"), link.head.pos_ in ("VERB", "AUX")
    whole = phrase(link)
    if link.lower_ in ("because", "due") and link.head == clause.verb:
        yield _Gap(Opening(["why"], whole), link)
    elif link.lower_ == "by" and (means := child(link, "pcomp")) and means.tag_ == "VBG" and link.head == clause.verb:
        yield _Gap(Opening(["how"], whole), link)
    elif noun is None or child(link, "conj", "advmod", "npadvmod") or not (words := phrase(noun)):
        return
    elif link.lower_ == "from" and noun.ent_type_ == "DATE" and child(link, "prep") and of_verb:
        yield _Gap(Opening(["when"], whole), link)
    elif (of_verb or link.head.dep_ == "dobj") and (opening := _adverbial(link, noun, words)):
        yield _Gap(opening, link)
    elif not strands or link.lower_ not in _STRANDED or child(link, "prep"):
        return
    elif of_verb and noun.ent_type_ in PLACES and link.lower_ in ("to", "from") and not child(link.head, "dobj"):
        yield _Gap(Opening(["where"], words), noun)
    elif link.lower_ not in ("in", "at", "on", "with") or (link.i == link.head.i + 1 and link.head.pos_ != "NOUN"):
        # Further from their verb, these mostly give a manner or a setting, which "what ... in?" does not ask for.
        yield from (_Gap(opening, noun) for opening in noun_openings(noun, words, people))


def _gaps(head: Token, clause: Clause, people: People, depth: int = 0) -> Iterator[_Gap]:
    """What can leave a phrase that follows the verb."""
    if head.dep_ in ("prep", "agent", "dative") and head.pos_ != "PRON":
        yield from _prepositional(head, clause, people, strands=True)
    elif head.dep_ in ("dobj", "attr", "oprd"):
        light = head.head.lemma_ in _NO_OBJECT_QUESTION and len(clause.after) == 1
        acts_next = head.dep_ == "dobj" and child(head.head, "xcomp") and head.head.lemma_ != "use"  # "led X to go"
        for opening in noun_openings(head, phrase(head), people):
            naming = head.dep_ == "oprd" or (head.dep_ == "attr" and head.pos_ == "NOUN")
            if not (light and opening.bare) and not child(head.head, "ccomp") and not acts_next:
                yield _Gap(Opening(["what"], opening.answer) if naming and opening.bare else opening, head)
        if head.dep_ == "attr" and head.pos_ == "NUM" and head.ent_type_ in MEASURES and head.ent_type_ != "MONEY":
            yield _Gap(Opening(["what"], phrase(head)), head)
        link = child(head, "prep")
        ends = link is not None and head.pos_ == "NOUN" and phrase(link)[-1:] == phrase(head)[-1:]
        if link is not None and ends and (head.dep_ == "attr" or link.lower_ != "of"):
            yield from _prepositional(link, clause, people, strands=True)
    elif head.dep_ == "acomp" and (size := size_opening(head)):
        yield _Gap(size, head)
    elif head.dep_ in ("xcomp", "acomp") and depth < 2 and not child(head, "conj"):
        for one in head.rights:
            if not is_set_off(one):
                yield from _gaps(one, clause, people, depth + 1)


def _reasons(clause: Clause) -> Iterator[_Gap]:
    for head in (*clause.after, *clause.apart):
        words = phrase(head)
        if not words:
            continue
        purpose = words[0].tag_ == "TO" and head.dep_ == "advcl" and clause.verb.lemma_ not in ("use", "be", "have")
        if purpose or spell(words[:3]).lower() == "in order to" or (head.dep_, words[0].lower_) == ("advcl", "because"):
            yield _Gap(Opening(["why"], words), head)


def _can_go(head: Token, clause: Clause) -> bool:
    """Whether the clause is still whole and true without this phrase."""
    if head.dep_ == "advcl":
        return head.tag_ in ("VB", "VBG") and not child(head, "nsubj") and clause.verb.lemma_ != "use"
    noun = child(head, "pobj") or head
    setting = head in clause.fronted or noun.ent_type_ == "DATE" or head.lower_ in _ADJUNCTS
    return head.dep_ in ("prep", "npadvmod") and (setting or (noun.ent_type_ in PLACES and head.lower_ == "in"))


def _asked(words: list[Word], answer: list[Token]) -> Asked | None:
    """The question, unless it shows a sign of a wrong parse."""
    copied = [word for word in words if isinstance(word, Token)]
    answer = [word for word in answer if not (word.is_quote and word in (answer[0], answer[-1]))]
    if len(words) > _LONGEST or not is_whole(answer) or len(answer) > _LONGEST_ANSWER:
        return None
    text, told = spell(words), spell(answer)
    if told.count("(") != told.count(")") or "respectively" in answer[0].sent.text:
        return None
    if text.count('"') % 2 or told.count('"') % 2 or _BROKEN.search(text) or len(set(copied)) < len(copied):
        return None
    if told.lower() in text.lower() or not any(word.pos_ in ("NOUN", "PROPN") for word in copied):
        return None
    return Asked(f"{text[0].upper()}{text[1:]}?", answer)


def _completed(start: list[Word], clause: Clause, gap: _Gap | None, answer: list[Token]) -> Asked | None:
    """Add what follows the verb, and as many of the clause's settings as fit."""
    removed = [gap.removed] if gap else []
    heads = [head for head in (*clause.after, *clause.fronted) if head not in removed]
    if gap and gap.opening.words[0] in ("when", "in what year"):
        heads = [head for head in heads if not (head.dep_ == "prep" and head.right_edge.ent_type_ == "DATE")]
    parts = [phrase(head, removed) for head in heads]
    while len(start) + sum(map(len, parts)) > _EASY and len(heads) > 1:
        holds_gap = gap is not None and heads[-1].is_ancestor(gap.removed)
        if holds_gap or not _can_go(heads[-1], clause):
            break
        heads, parts = heads[:-1], parts[:-1]
    # After a stranded preposition, a further phrase reads as its object.
    while gap and len(heads) > 1 and _can_go(heads[-1], clause) and parts[-2][-1:] == [gap.removed.head]:
        if gap.removed.dep_ != "pobj" or heads[-1].right_edge.ent_type_ == "DATE":
            break
        heads, parts = heads[:-1], parts[:-1]
    if any(is_cut_list(head) for head in (clause.subject, *heads)):
        return None
    return _asked([*start, *(word for part in parts for word in part)], answer)


def _about_subject(clause: Clause, people: People) -> Iterator[Asked | None]:
    if clause.borrowed or not (clause.after or clause.fronted):
        return
    predicate = child(clause.verb, "attr", "acomp")
    # "Who was a painter?" has too many true answers.
    if predicate and sum(word.pos_ in ("NOUN", "PROPN", "ADJ", "NUM", "VERB") for word in phrase(predicate)) < 3:
        return
    for opening in noun_openings(clause.subject, clause.subject_words, people):
        verbs = clause.stated()
        if opening.bare and not child(clause.verb, "attr"):
            verbs = [_singular(word) if word == clause.finite else word for word in (*clause.helpers, clause.verb)]
        yield _completed([*opening.words, *verbs], clause, None, opening.answer)


def _all(clause: Clause, people: People) -> Iterator[Asked | None]:
    gaps: Sequence[_Gap] = [gap for head in clause.after for gap in _gaps(head, clause, people)]
    if clause.subject.dep_ == "expl":
        gaps = [gap for gap in gaps if gap.opening.words[0] == "how many" and gap.removed.dep_ == "attr"]
    else:
        yield from _about_subject(clause, people)
        links = [head for head in (*clause.fronted, *clause.apart) if head.dep_ == "prep"]
        settings = [gap for link in links for gap in _prepositional(link, clause, people, strands=False)]
        gaps = [*gaps, *settings, *_reasons(clause)]
    for gap in gaps:
        yield _completed([*gap.opening.words, *clause.inverted()], clause, gap, gap.opening.answer)


def _about_aside(aside: Token, people: People) -> Asked | None:
    """A name beside its description, "Ada Lovelace, the first programmer", or beside another name."""
    noun, root = aside.head, aside.sent.root
    past = any(word.tag_ == "VBD" for word in (root, *root.lefts))
    if child(noun, "conj") or noun.dep_ in ("conj", "appos") or child(aside, "conj", "appos", "cc"):
        return None
    if aside.dep_ == "acl":
        link = child(aside, "prep")
        name = child(link, "pobj") if link is not None and link.lower_ == "as" else None
        if aside.lower_ != "known" or name is None or noun.head.lower_ == "of" or is_vague(phrase(noun)):
            return None
        verb = "are" if noun.tag_ in ("NNS", "NNPS") else "is"
        return _asked(["what", verb, *phrase(noun), "also", aside, "as"], phrase(name))
    name, description = (noun, aside) if noun.pos_ == "PROPN" else (aside, noun)
    words, pronoun = phrase(description), people.pronoun(name)
    if name.pos_ != "PROPN" or description.tag_ != "NN" or name.head.lower_ == "of" or len(words) < 4:
        return None
    if words[0].lower_ != "the" or is_vague(words) or not pronoun or pronoun != people.pronoun(description):
        return None
    return _asked([pronoun, "was" if past else "is", *words], phrase(name))


def questions(sentence: Span, people: People) -> list[Asked]:
    if not is_plain(sentence):
        return []
    asides = (word for word in sentence if word.dep_ in ("appos", "acl") and is_set_off(word))
    found = [asked for clause in clauses(sentence) for asked in _all(clause, people)]
    return [asked for asked in (*found, *(_about_aside(aside, people) for aside in asides)) if asked]
