import math
import random

import pytest
from support.planted import PlantedTask, draw_uniform

from endow_exp.attribution.call_estimate import estimate_call_count
from endow_exp.attribution.cases import Case, Turn
from endow_exp.attribution.explanation import explain_loss
from endow_exp.attribution.settings import AttributionSettings
from endow_exp.attribution.terms import group_spans
from endow_exp.core.errors import EndowError

HARMLESS = {"please": "police", "today": "to pay", "hello": "yellow", "the": "a"}
PLANTED = {"Ashbourne": "ash born", "contactless": "contact less", "standing": "sanding", "order": "odor"}
TOPICS = [["Ashbourne"], ["contactless"], ["standing", "order"], [], [], []]
SETTINGS = AttributionSettings(stop_words=frozenset({"the"}))


def create_study(conversation_count, seed=0, errors_matter=True, flip_rate=0.0):
    """An answer is right if the words of its topic are intact, and flips for `flip_rate` of all distinct texts."""
    generator = random.Random(seed)
    topics = [TOPICS[index % len(TOPICS)] for index in range(conversation_count)]
    conversations = []
    for topic in topics:
        pairs = [(word, error if generator.random() < 0.6 else word) for word, error in HARMLESS.items()]
        if generator.random() < 0.8:
            pairs += [(word, PLANTED[word]) for word in topic]
        else:
            pairs += [(word, word) for word in topic]
        conversations.append([tuple(" so ".join(words) for words in zip(*pairs, strict=True))])

    def score_text(index, text):
        is_right = not errors_matter or set(topics[index]) <= set(text.split())
        return float(is_right != (draw_uniform(seed, index, text) < flip_rate))

    return PlantedTask(conversations, score_text)


def explain_study(task):
    return explain_loss(task.cases, task, SETTINGS)


@pytest.mark.parametrize("seed", range(3))
def test_list_holds_exactly_the_planted_terms(seed):
    explanation = explain_study(create_study(90, seed))
    assert {term.term for term in explanation.terms} == set(explanation.hotwords) == set(PLANTED)
    assert explanation.curve[-1].recovered_fraction == pytest.approx((1, 1, 1))
    assert explanation.baseline_curve[1].gain.value == 0
    assert sum(term_gain.gain.value for term_gain in explanation.term_gains.values()) == pytest.approx(
        explanation.curve[-1].gain.value
    )


@pytest.mark.parametrize("seed", range(3))
def test_planted_terms_are_supported_on_a_noisy_task(seed):
    assert set(explain_study(create_study(400, seed, flip_rate=0.03)).hotwords) == set(PLANTED)


@pytest.mark.parametrize("flip_rate", [0.05, 0.3])
def test_no_hotwords_where_errors_do_not_matter(flip_rate):
    explanations = [explain_study(create_study(60, seed, False, flip_rate)) for seed in range(60)]
    assert sum(bool(explanation.terms) for explanation in explanations) > 30
    assert sum(bool(explanation.hotwords) for explanation in explanations) <= 3


def test_no_terms_without_any_loss():
    explanation = explain_study(create_study(30, errors_matter=False))
    assert (explanation.search_results, explanation.terms, explanation.curve, explanation.hotwords) == ({}, [], [], [])
    assert math.isnan(explanation.baseline_curve[0].recovered_fraction.value)


def test_term_is_described():
    task = create_study(90)
    error_count = sum("ash born" in case.turns[0].hypothesis for case in task.cases)
    [term] = [term for term in explain_study(task).overall_terms if term.term == "Ashbourne"]
    assert (term.error_count, term.misrecognitions) == (error_count, (("ash born", error_count),))
    assert term.credit.low < term.credit.value == pytest.approx(error_count / 90)


def test_repairs_that_hurt_count_against_a_term():
    task = PlantedTask([[("card", "cart")]] * 10, lambda index, text: float((text == "card") == (index < 7)))
    assert explain_study(task).overall_terms[0].credit.value == pytest.approx((7 - 3) / 10)


def test_terms_that_never_recur_have_no_held_out_gain():
    task = PlantedTask([[(f"w{index}", "x")] for index in range(40)], lambda _, text: float(text != "x"))
    explanation = explain_study(task)
    assert (len(explanation.terms), len(explanation.overall_terms)) == (20, 40)
    assert (explanation.curve[-1].gain.value, explanation.hotwords) == (0, [])


def test_each_candidate_is_scored_once_within_the_estimate():
    task = create_study(120, flip_rate=0.1)
    explanation = explain_study(task)
    candidates = [(index, *texts) for batch in task.batches for index, texts in batch]
    estimate = estimate_call_count(task.cases, SETTINGS)
    assert len(set(candidates)) == len(candidates) == explanation.call_count <= estimate.maximum
    assert estimate.expected == pytest.approx(explanation.call_count, rel=0.5)


def test_turn_shared_by_two_cases_counts_once():
    turns = (Turn("card", "cart"), Turn("card", "cart"))
    assert len(group_spans([Case("0", turns, 1, 0), Case("0", turns, 1, 1)])["card"]) == 2


@pytest.mark.parametrize(("conversation_count", "expected_terms"), [(0, []), (1, ["card"])])
def test_too_few_conversations_to_hold_out(conversation_count, expected_terms):
    explanation = explain_study(PlantedTask([[("card", "cart")]] * conversation_count, lambda _, text: text == "card"))
    assert [term.term for term in explanation.terms] == expected_terms
    assert (explanation.curve, explanation.hotwords) == ([], [])


@pytest.mark.parametrize(
    ("name", "value"), [("max_calls", 0), ("min_recovery", 0), ("list_lengths", ()), ("held_out_fraction", 1)]
)
def test_invalid_setting_is_named(name, value):
    with pytest.raises(EndowError, match=name):
        AttributionSettings(**{name: value})
