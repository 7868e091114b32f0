"""The teacher's rules, on parses given as word/lemma/part of speech/tag/relation/head/entity."""

import pytest

pytest.importorskip("spacy")

import spacy

from scripts.teacher.phrases import spell
from scripts.teacher.questions import questions

CASES = {
    "a past tense becomes the plain verb, and an opening date moves to the end": (
        "In/in/ADP/IN/prep/4/ 1822/1822/NUM/CD/pobj/0/DATE ,/,/PUNCT/,/punct/4/ Ada/Ada/PROPN/NNP/nsubj/4/PERSON "
        "dug/dig/VERB/VBD/ROOT/4/ a/a/DET/DT/det/6/ canal/canal/NOUN/NN/dobj/4/ ././PUNCT/./punct/4/",
        {
            "Who dug a canal in 1822?": "Ada",
            "What did Ada dig in 1822?": "a canal",
            "In what year did Ada dig a canal?": "1822",
        },
    ),
    "an aside is left out": (
        "Inn/Inn/PROPN/NNP/nsubj/5/LOC ,/,/PUNCT/,/punct/0/ a/a/DET/DT/det/3/ river/river/NOUN/NN/appos/0/ "
        ",/,/PUNCT/,/punct/0/ rises/rise/VERB/VBZ/ROOT/5/ in/in/ADP/IN/prep/5/ Engadin/Engadin/PROPN/NNP/pobj/6/GPE "
        "././PUNCT/./punct/5/",
        {"What rises in Engadin?": "Inn", "Where does Inn rise?": "Engadin"},
    ),
    "a preposition stays behind, and a noun that points back is no answer": (
        "The/the/DET/DT/det/1/ bridge/bridge/NOUN/NN/nsubjpass/3/ was/be/AUX/VBD/auxpass/3/ "
        "designed/design/VERB/VBN/ROOT/3/ by/by/ADP/IN/agent/3/ Brunel/Brunel/PROPN/NNP/pobj/4/PERSON "
        "././PUNCT/./punct/3/",
        {"Who was the bridge designed by?": "Brunel"},
    ),
    "a condition is kept and is not asked about": (
        "If/if/SCONJ/IN/mark/2/ rain/rain/NOUN/NN/nsubj/2/ falls/fall/VERB/VBZ/advcl/5/ ,/,/PUNCT/,/punct/5/ "
        "pumps/pump/NOUN/NNS/nsubj/5/ empty/empty/VERB/VBP/ROOT/5/ 12/12/NUM/CD/nummod/7/CARDINAL "
        "pits/pit/NOUN/NNS/dobj/5/ ././PUNCT/./punct/5/",
        {"What empties 12 pits if rain falls?": "pumps", "How many pits do pumps empty if rain falls?": "12"},
    ),
    "a denial gives nothing": (
        "Ada/Ada/PROPN/NNP/nsubj/3/PERSON did/do/AUX/VBD/aux/3/ not/not/PART/RB/neg/3/ grind/grind/VERB/VB/ROOT/3/ "
        "wheat/wheat/NOUN/NN/dobj/3/ ././PUNCT/./punct/3/",
        {},
    ),
}


class NamedPeople:
    def pronoun(self, noun):
        return "who" if noun.ent_type_ == "PERSON" else "what"


@pytest.mark.parametrize(("parse", "expected"), CASES.values(), ids=CASES)
def test_a_sentence_gives_these_questions_and_no_others(parse, expected):
    words, lemmas, pos, tags, deps, heads, kinds = zip(*(word.split("/") for word in parse.split()), strict=True)
    spaces = [after not in ",." for after in (*words[1:], ".")]
    parts = {"lemmas": lemmas, "pos": pos, "tags": tags, "deps": deps, "heads": map(int, heads)}
    parts["ents"] = [f"B-{kind}" if kind else "O" for kind in kinds]
    sentence = spacy.tokens.Doc(
        spacy.blank("en").vocab, list(words), spaces, **{name: list(part) for name, part in parts.items()}
    )[:]
    found = {asked.question.lower(): spell(asked.answer).lower() for asked in questions(sentence, NamedPeople())}
    assert found == {question.lower(): answer.lower() for question, answer in expected.items()}
