import pytest

from qgen.config import Settings, preset
from qgen.records import Example
from qgen.text.pieces import train_words
from qgen.training.fitting import fitted


def fit(gap, settings=None, given=(), asked="When did the old red mill close?"):
    """The question copies words that stand `gap` sentences of five words before its answer."""
    context = "The old red mill closed. " + "Nothing else happened there. " * gap + "That was in 1822."
    examples = [Example("a", context, "1822", context.index("1822"), asked)]
    return fitted(settings or Settings(), given, examples, train_words([context, asked], 100))


@pytest.mark.parametrize(("gap", "window"), [(2, 64), (10, 96), (15, 128), (60, 128)])
def test_the_window_is_the_narrowest_that_holds_what_questions_copy(gap, window):
    assert fit(gap).model.window == window


def test_the_longest_question_follows_the_data():
    assert fit(2).search.max_length == 36
    assert fit(2, asked="When " + "exactly " * 48 + "?").search.max_length == 50


def test_given_settings_and_the_papers_are_left_alone():
    assert fit(10, given={"model.window"}) == Settings()
    assert fit(10, preset("paper")) == preset("paper")
