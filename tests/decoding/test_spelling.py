import pytest

from qgen.config import Style
from qgen.decoding.spelling import spell
from qgen.features.batches import source_batch, target_batch
from qgen.records import Example


def respell(generator, passage, question, answer="."):
    """Spell the folded pieces of `question`, as if the model had written them."""
    bundle = generator.writer.bundle
    (window,) = generator.writer.windows([Example("", passage, answer, passage.rindex(answer))])
    source = source_batch([window], bundle.lexicon)
    slots = target_batch([bundle.tokenizer.encode(question).keys], source, bundle.lexicon, [Style()]).slots.tolist()
    return spell(slots[:-1], [0.0] * len(slots), window, bundle).text


@pytest.mark.parametrize(
    ("passage", "question"),
    [
        ("NASA's Apollo 11 cost $355 million in U.S. dollars.", "What did NASA's Apollo 11 cost in U.S. dollars?"),
        ("The iPhone sold 1,000.5 units (at most) in Zürich.", "Where did the iPhone sell 1,000.5 units?"),
        ("Jean-Paul Sartre wrote a play.", "What was Jean-Paul Sartre's job?"),
        ('She sang "Blue Moon" twice.', 'How often was "Blue Moon" played?'),
        ("Water boils at 100 °C at sea level.", "What happens to water at 100 °C?"),
        ("Work began on the module (CSM) then.", "What does CSM stand for?"),
        ("During August 1995 Ann sang.", "Who sang during August 1995?"),
        ("New York is larger than Boston.", "What is New York larger than?"),
        ("The city 東京 has 14% of the people.", "In 2 years, what has 14% of the people?"),
    ],
)
def test_a_question_reads_as_a_person_would_write_it(generator, passage, question):
    assert respell(generator, passage, question.lower()) == question


def test_a_bracket_or_quotation_mark_without_its_partner_is_dropped(generator):
    passage = 'The ship (a brig) was named "Hope" by Ann.'
    assert respell(generator, passage, 'who named a brig) "hope?') == "Who named a brig Hope?"


@pytest.mark.parametrize(
    ("passage", "written", "question"),
    [
        ("Tesla later approached Morgan.", "who did tesla later approached?", "Who did Tesla later approach?"),
        ("The allied army settled in Rome.", "where did the allied army settled?", "Where did the allied army settle?"),
        ("Ann instituted a prize.", "what did ann institute?", "What did Ann institute?"),
        ("Ann built heated pools in 1900.", "when did ann build heated pools?", "When did Ann build heated pools?"),
    ],
)
def test_a_past_tense_after_did_becomes_the_plain_verb(generator, passage, written, question):
    assert respell(generator, passage, written) == question


@pytest.mark.parametrize(
    ("passage", "written", "question"),
    [
        ("Bases destroy acids.", "what destroy acids?", "What destroys acids?"),
        ("Lorries carry coal.", "what carry coal?", "What carries coal?"),
        ("Bees reach flowers.", "what reach flowers?", "What reaches flowers?"),
        ("Romans made roads.", "who made roads?", "Who made roads?"),
        ("Miners found gold.", "who found gold?", "Who found gold?"),
        ("Arts school taught Ann.", "what school did ann attend?", "What school did Ann attend?"),
        ("Sports coach trained Ann.", "what coach trained ann?", "What coach trained Ann?"),
        ("Birds can fly.", "what can fly?", "What can fly?"),
    ],
)
def test_a_plural_subjects_verb_becomes_singular_after_what(generator, passage, written, question):
    assert respell(generator, passage, written, passage.split()[0]) == question
