import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.planted import PlantedTask, create_word_pairs, draw_uniform

from endow_exp.attribution.cases import Case, Turn
from endow_exp.attribution.credit import compute_term_credits
from endow_exp.attribution.explanation import search_repairs
from endow_exp.attribution.scorer import RepairScorer
from endow_exp.attribution.settings import AttributionSettings


def run_search(score_words, word_count=8, words_per_turn=4, query="", **settings):
    """Returns the case and its search result. `score_words` takes the set of words in the transcript."""
    pairs = create_word_pairs(word_count, words_per_turn)
    task = PlantedTask([pairs], lambda _, text: float(score_words(set(text.split()))), query)
    return task.cases[0], search_repairs(RepairScorer(task.cases, task), AttributionSettings(**settings))[0]


def list_term_sets(case, result):
    return [{case.get_span(span_id).term for span_id in repairs} for repairs in result.repair_sets]


@pytest.mark.parametrize(
    ("score_words", "expected_credits"),
    [
        (lambda words: "w5" in words, {"w5": 1}),
        (lambda words: {"w1", "w6"} <= words, {"w1": 1 / 2, "w6": 1 / 2}),
        (lambda words: bool({"w1", "w6"} & words), {"w1": 1 / 2, "w6": 1 / 2}),
        (lambda words: "w0" in words and bool({"w1", "w6"} & words), {"w0": 2 / 3, "w1": 1 / 6, "w6": 1 / 6}),
        (lambda words: 0.3 * ("w2" in words) + 0.1 * ("w7" in words) + 0.01 * ("w0" in words), {"w2": 0.3, "w7": 0.1}),
        (lambda words: "w3" not in words, {"w3": -1}),
    ],
    ids=["single", "pair", "alternatives", "shared_partner", "graded", "harmful_repair"],
)
def test_credit_is_the_shapley_value(score_words, expected_credits):
    assert compute_term_credits(*run_search(score_words)) == pytest.approx(expected_credits)


def test_smallest_alternative_comes_first():
    case, result = run_search(lambda words: {"w0", "w1"} <= words or "w7" in words)
    assert list_term_sets(case, result) == [{"w7"}, {"w0", "w1"}]


@pytest.mark.parametrize(("causes", "max_expected_calls"), [({"w777"}, 25), ({"w123", "w876"}, 35)])
def test_meeting_with_1000_errors_takes_tens_of_calls(causes, max_expected_calls):
    case, result = run_search(causes.issubset, word_count=1000, words_per_turn=5)
    assert list_term_sets(case, result) == [causes]
    assert len(result.gains) <= max_expected_calls


def test_query_overlap_saves_calls():
    case, result = run_search({"w777"}.issubset, word_count=1000, words_per_turn=5, query="What about w776?")
    assert list_term_sets(case, result) == [{"w777"}]
    assert len(result.gains) <= 8


def test_exhausted_budget_gives_a_verified_set():
    case, result = run_search({"w777"}.issubset, word_count=1000, words_per_turn=5, max_calls=9)
    [terms] = list_term_sets(case, result)
    assert (result.status, len(result.gains)) == ("budget_exhausted", 9)
    assert {"w777"} < terms
    assert sum(compute_term_credits(case, result).values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("hypothesis", "expected_status"), [("yes cart now", "unexplained"), ("yes card no", "minimal")]
)
def test_loss_that_the_full_repair_does_not_restore(hypothesis, expected_status):
    def score_text(_, text):
        return float(text in ("Yes, card now please", "yes card no please"))

    task = PlantedTask([[("Yes, card now please", f"{hypothesis} police")]], score_text)
    assert search_repairs(RepairScorer(task.cases, task), AttributionSettings())[0].status == expected_status


def test_signal_saves_calls():
    def count_hits(candidates):
        return [len({"w4", "w5"} & set(candidate.texts[0].split())) for candidate in candidates]

    def count_calls(signal_function):
        cases = [Case("0", (Turn(*create_word_pairs(6, 6)[0]),), 1, 0)]
        scorer = RepairScorer(cases, lambda candidates: [float(count == 2) for count in count_hits(candidates)])
        assert len(search_repairs(scorer, AttributionSettings(), signal_function)[0].repair_sets[0]) == 2
        return scorer.call_count

    assert count_calls(count_hits) < count_calls(None)


def test_cases_advance_in_lockstep():
    causes = [f"w{index}" for index in random.Random(0).choices(range(40), k=50)]
    task = PlantedTask([create_word_pairs(40, 4)] * 50, lambda index, text: float(causes[index] in text.split()))
    results = search_repairs(RepairScorer(task.cases, task), AttributionSettings())
    assert [list_term_sets(task.cases[index], result) for index, result in results.items()] == [[{c}] for c in causes]
    assert len(task.batches) <= 10


@pytest.mark.parametrize(("scores", "message"), [([], "0 scores"), ([float("nan")], "finite")])
def test_invalid_scores_are_rejected(scores, message):
    scorer = RepairScorer([Case("0", (Turn("card", "cart"),), 1, 0)], lambda _: scores)
    with pytest.raises(ValueError, match=message):
        search_repairs(scorer, AttributionSettings())


@given(st.integers(1, 20), st.integers(1, 8), st.integers(1, 60), st.integers())
def test_sets_are_sufficient_and_minimal_for_any_scores(word_count, words_per_turn, max_calls, seed):
    def score_words(words):
        repaired = sorted(word for word in words if word.startswith("w"))
        return len(repaired) == word_count or (bool(repaired) and draw_uniform(seed, repaired) < 0.3)

    case, result = run_search(score_words, word_count, words_per_turn, max_calls=max_calls)
    assert len(result.gains) <= max_calls
    assert sum(compute_term_credits(case, result).values()) == pytest.approx(1)
    for terms in list_term_sets(case, result):
        assert score_words(terms)
        assert result.status == "budget_exhausted" or not any(score_words(terms - {term}) for term in terms)
