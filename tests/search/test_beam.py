from itertools import product

import pytest
import torch

from qgen.search import rules
from qgen.search.beam import BANNED, Beams, beam_search

END, SIZE, LONGEST = 1, 4, 4


def table_step(tables):
    """The next token depends on the example, the length and the last token."""

    def step(beams):
        length = beams.tokens.size(2)
        last = beams.tokens[..., -1] if length else torch.full(beams.tokens.shape[:2], END)
        return tables[beams.examples[:, None], length, last]

    return step


def every_path(table):
    for length in range(LONGEST + 1):
        for path in product([token for token in range(SIZE) if token != END], repeat=length):
            steps = enumerate(zip((END, *path), (*path, END), strict=True))
            yield list(path), sum(float(table[place, last, token]) for place, (last, token) in steps)


def random_tables(seed, count=5):
    torch.manual_seed(seed)
    return (2 * torch.randn(count, LONGEST + 1, SIZE, SIZE)).log_softmax(-1)


@pytest.mark.parametrize("exponent", [0, 1, 1.4])
@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_finds_what_exhaustive_search_finds(seed, exponent):
    tables = random_tables(seed)
    found = beam_search(table_step(tables), [], torch.arange(len(tables)), 200, LONGEST, END)
    for table, hypotheses in zip(tables, found, strict=True):
        expected = sorted(every_path(table), key=lambda path: -path[1] / (len(path[0]) + 1) ** exponent)[:5]
        best = sorted(hypotheses, key=lambda one: -one.normalised(exponent))[:5]
        assert [one.tokens for one in best] == [path for path, _ in expected]
        assert [one.score for one in best] == pytest.approx([score for _, score in expected], abs=1e-4)


def test_a_beam_of_two_recovers_from_the_greedy_first_choice():
    table = torch.full((1, 3, SIZE, SIZE), 0.25)
    table[0, 0, END] = torch.tensor([0, 0, 0.6, 0.4])
    table[0, 1, 2] = torch.tensor([0.2, 0.4, 0.2, 0.2])
    table[0, 1, 3] = torch.tensor([0.05, 0.9, 0.03, 0.02])
    for width, expected in ((1, [2]), (2, [3])):
        (found,) = beam_search(table_step(table.log()), [], torch.arange(1), width, 2, END)
        assert max(found, key=lambda one: one.score).tokens == expected


def test_examples_that_finish_early_do_not_disturb_the_rest():
    tables = random_tables(7, count=12)
    together = beam_search(table_step(tables), [], torch.arange(12), 2, LONGEST, END)
    assert together == [
        beam_search(table_step(table[None]), [], torch.arange(1), 2, LONGEST, END)[0] for table in tables
    ]


def test_length_bounds_and_banned_tokens_hold():
    chosen = [rules.Never(0), rules.MinLength(3, END)]
    found = beam_search(table_step(random_tables(1)), chosen, torch.arange(5), 3, LONGEST, END)
    assert all(found)
    assert all(3 <= len(one.tokens) <= LONGEST and 0 not in one.tokens for each in found for one in each)


def allowed_after(rule, tokens, size=10):
    for length in range(len(tokens) + 1):
        scores = torch.zeros(1, 1, size)
        rule(Beams(torch.tensor([[tokens[:length]]], dtype=torch.long), torch.arange(1), torch.arange(1)), scores)
    return {token for token in range(size) if scores[0, 0, token] > BANNED / 2}


def test_a_trigram_is_not_repeated():
    assert allowed_after(rules.NoRepeatedNgram(3), [2, 3, 4, 5, 3, 6, 2, 3]) == set(range(10)) - {4}


@pytest.mark.parametrize(("tokens", "banned"), [([], set()), ([2, 5], {6}), ([5, 2], set())])
def test_a_phrase_is_not_completed(tokens, banned):
    assert allowed_after(rules.NoPhrase(torch.tensor([[-1, 5, 6]])), tokens) == set(range(10)) - banned


@pytest.mark.parametrize(
    ("tokens", "allowed"),
    [([], {0, 1, 2, 3, 4}), ([4], {5, 8}), ([4, 5], {6}), ([4, 8], {0, 1, 2, 3, 4}), ([4, 5, 6], {0, 1, 2, 3, 4})],
)
def test_a_word_is_copied_whole(tokens, allowed):
    # "ken sing ton ken ya the", where only "the" is among the 4 tokens of the vocabulary.
    slots, glued = torch.tensor([[4, 5, 6, 4, 8, 2]]), torch.tensor([[0, 1, 1, 0, 1, 0]]).bool()
    assert allowed_after(rules.WholeWords(slots, glued, 4), tokens) == allowed


@pytest.mark.parametrize(
    ("tokens", "allowed"),
    [([], {0, 1, 2, 3, 4, 6}), ([4], {0, 1, 2, 3, 4, 5, 6}), ([6], {7, 11}), ([6, 11], {0, 1, 2, 3, 4, 6})],
)
def test_another_form_can_end_a_word_but_not_begin_one(tokens, allowed):
    # "flow ed theor ized", whose other forms are "flow" alone and "ize". 9 stands for none, which has no probability.
    slots, glued = torch.tensor([[4, 5, 6, 7, 4, 9, 9, 11]]), torch.tensor([[0, 1, 0, 1]]).bool()
    assert allowed_after(rules.WholeWords(slots, glued, 4), tokens, size=12) - {9} == allowed


@pytest.mark.parametrize("size", [4096, 4100, 4223])
def test_a_large_vocabulary_gives_the_best_first_tokens_wherever_they_stand(size):
    torch.manual_seed(size)
    table = torch.randn(40, size)
    table[:20, -3:] += 4
    table[10:30, 200:204] += 4
    table[:, END] = -99

    def step(beams):
        return table[beams.examples, None].expand(-1, beams.tokens.size(1), -1)

    found = beam_search(step, [], torch.arange(40), 5, 1, END)
    assert [[one.tokens[0] for one in hypotheses] for hypotheses in found] == table.topk(5).indices.tolist()


def test_a_token_is_forbidden_only_where_it_is_marked():
    rule = rules.Forbidden(torch.tensor([3, 5, 7]), torch.tensor([[True, False, True]]))
    assert allowed_after(rule, [2]) == set(range(10)) - {3, 7}
