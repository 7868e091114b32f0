import gzip
import json

import pytest

from qgen.features.lexicon import look_up
from qgen.features.windows import cut_window, encode_passage
from qgen.quiz.answers import Answer, with_mentions
from qgen.quiz.flaws import is_askable, is_flawed
from qgen.quiz.language import is_foreign
from qgen.records import Question, Span

TEXT = "He sold this patent to the Westinghouse company in 1888, and Tesla then left his job."


def answer_in(generator, words):
    start = TEXT.index(words)
    return Answer(encode_passage(TEXT, generator.writer.bundle.tokenizer), Span(start, start + len(words)))


@pytest.mark.parametrize(
    ("words", "askable"), [("He", False), ("this patent", False), ("his job", False), (TEXT, False), ("1888", True)]
)
def test_an_answer_must_mean_something_away_from_the_page(generator, words, askable):
    assert is_askable(answer_in(generator, words)) == askable


@pytest.mark.parametrize(
    ("question", "flawed"),
    [
        ("What did he do?", True),
        ("Who did he sell a patent to in 1888?", True),
        ("Who bought this patent in 1888?", True),
        ("Who bought the patent shown below?", True),
        ("Who bought Tesla's patent the following year?", True),
        ("Who told Tesla that they wanted a patent?", True),
        ("Who paid Tesla's lawyers for their patent?", False),
        ("Who bought such patents from Tesla?", True),
        ("Who bought patents such as Tesla's?", False),
        ("Who bought Tesla's patent there?", True),
        ("Who bought Tesla's patent two years later?", True),
        ("Who bought a patent for below 100 dollars?", False),
        ("Which Westinghouse firm bought a patent?", True),
        ("Who bought a patent before Tesla left his job?", False),
    ],
)
def test_a_question_must_stand_alone_and_keep_its_answer_back(generator, question, flawed):
    bundle, answer = generator.writer.bundle, answer_in(generator, "the Westinghouse company")
    keys = bundle.tokenizer.encode(question).keys
    content = frozenset(keys[~look_up(bundle.lexicon.common, keys)].tolist())
    window = cut_window(answer.passage, answer.span, bundle.settings.model)
    assert is_flawed(Question(question, 0), content, window, bundle.lexicon) == flawed


def test_an_answers_mentions_are_those_of_its_rarest_piece_in_a_chapters_length(generator):
    passage = encode_passage("red car, red bus, red car and a van.", generator.writer.bundle.tokenizer)  # 12 pieces
    answers = [Answer(passage, span) for span in (Span(0, 3), Span(0, 7), Span(32, 35))]
    assert [one.mentions for one in with_mentions(answers, [passage])] == [3, 2, 1]
    assert [one.mentions for one in with_mentions(answers, [passage] * 1000)] == [750, 500, 250]


def foreign(generator, text):
    bundle = generator.writer.bundle
    return is_foreign(encode_passage(text, bundle.tokenizer), bundle.lexicon)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mitochondria produce energy. Ribosomes build proteins.", False),
        ("Acetylcholinesterase hydrolyses acetylcholine in the synaptic cleft.", False),
        ("Tokyo (東京) is the capital of Japan.", False),
        ("La tour Eiffel a été construite en 1889 pour l'Exposition universelle de Paris.", True),
        ("La torre Eiffel fue construida en 1889 para la Exposición Universal de París.", True),
        ("Башня была построена в 1889 году.", True),
        ("エッフェル塔は1889年に完成した。", True),
    ],
)
def test_terse_or_technical_english_is_english_and_other_languages_are_not(generator, text, expected):
    assert foreign(generator, text) == expected


@pytest.mark.parametrize(
    "name", ["squad/dev-v1.1", "piaf/piaf-v1.0", "xquad/xquad.ar", "xquad/xquad.de", "xquad/xquad.th"]
)
def test_real_paragraphs_are_told_apart(generator, real_data, name):
    articles = json.loads(gzip.decompress((real_data / f"{name}.json.gz").read_bytes()))["data"]
    verdicts = [foreign(generator, one["context"]) for article in articles for one in article["paragraphs"]]
    if name.startswith("squad"):
        assert not any(verdicts)
    else:
        assert sum(verdicts) >= 0.98 * len(verdicts)
