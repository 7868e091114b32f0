import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import qgen
from qgen.decoding.spelling import keys_of
from qgen.features.batches import source_batch, target_batch
from tests import toy

EXAMPLES = list(toy.examples(40, seed=3))


@pytest.fixture(params=["compact", "paper"])
def writer(request, trained):
    return qgen.load(trained[request.param]).writer


def test_searchs_score_is_the_teacher_forced_score_of_its_output(writer):
    network, lexicon = writer.bundle.network, writer.bundle.lexicon
    for window, hypotheses in writer.search(writer.windows(EXAMPLES)):
        source = source_batch([window], lexicon)
        for one in hypotheses:
            target = target_batch([keys_of(one.tokens, window, lexicon)], source, lexicon, [writer.settings.style])
            scores = network.teacher_forced(source, target, *network.encode(source, target.style))
            assert one.log_probabilities == pytest.approx(scores[range(len(one.tokens)), one.tokens].tolist(), abs=1e-4)


@pytest.mark.parametrize(("least", "most"), [(1, 2), (3, 3), (9, 12)])
def test_a_question_ends_at_its_only_mark_within_the_bounds_on_its_length(writer, least, most):
    bounded = replace(writer, settings=replace(writer.settings, min_length=least, max_length=most))
    for (question,) in bounded.write(EXAMPLES):
        assert question.text.index("?") == len(question.text) - 1
        assert least <= len(question.tokens) <= most


@pytest.mark.parametrize("batch_size", [1, 7])
def test_batch_size_order_and_padding_change_no_question(writer, batch_size):
    expected = dict(zip(EXAMPLES, writer.write(EXAMPLES), strict=True))
    shuffled = random.Random(0).sample(EXAMPLES, len(EXAMPLES))
    for example, (question,) in zip(shuffled, replace(writer, batch_size=batch_size).write(shuffled), strict=True):
        assert question.text == expected[example][0].text
        assert question.log_probability == pytest.approx(expected[example][0].log_probability, abs=1e-4)


def test_threads_that_share_a_model_get_the_questions_of_one(writer):
    def texts(_):
        return [questions[0].text for questions in writer.write(EXAMPLES)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, range(4))) == [texts(0)] * 4


def test_a_small_model_copies_names_that_it_has_never_seen(writer):
    right = sum(questions[0].text == e.question for questions, e in zip(writer.write(EXAMPLES), EXAMPLES, strict=True))
    assert right >= 32


@pytest.mark.parametrize("preset", ["compact", "paper"])
def test_with_copying_off_it_gets_none_of_them(prepared, tmp_path, preset):
    writer = qgen.load(toy.train(prepared[preset], tmp_path, max_steps=150, copy="none")).writer
    written = [questions[0].text for questions in writer.write(EXAMPLES)]
    assert sum(text.startswith("When was") for text in written) >= 32
    assert not any(text == example.question for text, example in zip(written, EXAMPLES, strict=True))


def test_an_n_best_list_has_distinct_questions_and_starts_with_the_best(writer):
    listing = replace(writer, settings=replace(writer.settings, n_best=3))
    for (best,), listed in zip(writer.write(EXAMPLES), listing.write(EXAMPLES), strict=True):
        assert listed[0].text == best.text
        assert 1 < len({question.text for question in listed}) == len(listed)


def test_a_copied_token_names_its_span_of_the_passage(writer):
    for example, (question,) in zip(EXAMPLES, writer.write(EXAMPLES), strict=True):
        copied = [token for token in question.tokens if token.source]
        assert copied
        assert all(example.context[slice(*token.source)].lower() == token.text.lower() for token in copied)


def test_scoring_the_vocabulary_in_slices_changes_nothing(writer, monkeypatch):
    whole = [question for (question,) in writer.write(EXAMPLES)]
    monkeypatch.setattr("qgen.model.network._SLICE", 3)
    for expected, (question,) in zip(whole, writer.write(EXAMPLES), strict=True):
        assert question.log_probability == pytest.approx(expected.log_probability, abs=1e-4)
