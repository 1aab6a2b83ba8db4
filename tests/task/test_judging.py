import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from support import FakeModelClient

from endow_exp.core.dataset import Condition, Instance
from endow_exp.core.generation import Answer, Completion
from endow_exp.metric.pairwise import PairwiseMetric
from endow_exp.text.verdict_parser import parse_verdict


def rank_summaries(summaries, rule, withheld="wrong", cleaned_summary=None, **settings):
    """Return the points of each summary of one instance, and the verdict counts."""
    answers = {Condition(str(level)): [summary] for level, summary in enumerate(summaries)}
    if cleaned_summary:
        answers[Condition("0", "nouns")] = [cleaned_summary]
    metric = PairwiseMetric("{first}|{second}", **settings)
    result = metric.score_with_judge([Instance("i", ("reference",))], answers, FakeModelClient(rule), withheld)
    return [scores.get("pairwise") for (scores,) in result.scores.values()], result.verdicts


def prefer_longer(prompt):
    first, second = prompt.text.split("|")
    return "A" if len(first) > len(second) else "B"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A", "first"),
        ("**B**", "second"),
        ("[[B]]", "second"),
        ("It's a tie", "tie"),
        ("A good try", "unparsed"),
        ("Summary B is better.", "second"),
        ("Summary A captures more than B.", "unparsed"),
        ("Summary B is better than A.", "second"),
        ("The better summary is A.", "first"),
        ("B. It names the budget.", "second"),
        ("A is worse.", "unparsed"),
        ("A is not better", "unparsed"),
        ("Neither Summary A nor Summary B is better.", "unparsed"),
        ("A, B or tie", "unparsed"),
        ("Not a tie: B wins", "second"),
        ("A better summary would name the budget", "unparsed"),
    ],
)
def test_verdict_requires_a_stated_preference(text, expected):
    assert parse_verdict(Completion(text)) == expected


@pytest.mark.parametrize(
    ("completion", "cause"),
    [
        (Completion("", "filtered"), "withheld"),
        (Completion("hmm"), "unparsed"),
        (Completion("<think>A", "truncated"), "truncated"),
    ],
)
def test_missing_verdict_is_counted_and_is_not_a_tie(completion, cause):
    summaries = [Answer("long"), Answer("x")]
    assert rank_summaries(summaries, lambda prompt: completion) == ([None, None], {cause: 1})
    assert rank_summaries(summaries, lambda prompt: completion, undecided="tie") == ([2, 2], {cause: 1})


@seed(12)
@given(st.lists(st.text("ab", max_size=4), min_size=7, max_size=7), st.sampled_from(["A", "B", "tie"]))
def test_each_distinct_pair_is_judged_once_and_the_total_is_constant(texts, verdict):
    points, verdicts = rank_summaries(map(Answer, texts), lambda prompt: verdict)
    assert sum(points) == 21 * 2 + 7  # 2 for each pair, and 1 for each summary's tie with itself
    distinct_count = len(set(texts))
    assert verdicts.total() == distinct_count * (distinct_count - 1) // 2


def test_points_follow_the_judges_preference_in_either_position():
    summaries = [Answer("x" * length) for length in range(7, 0, -1)]
    points, verdicts = rank_summaries(summaries, prefer_longer, cleaned_summary=Answer("y" * 20))
    assert points == [13, 11, 9, 7, 5, 3, 1, 14]
    assert min(verdicts["first"], verdicts["second"]) > 5


def test_points_are_extrapolated_from_decided_comparisons():
    def decide_verdict(prompt):
        return "hmm" if set(prompt.text.split("|")) == {"xxx", "x"} else prefer_longer(prompt)

    points, _ = rank_summaries([Answer("xxx"), Answer("xx"), Answer("x")], decide_verdict)
    assert points == [5, 3, 1]


def test_withheld_summary_loses_unless_excluded():
    summaries = [Answer("xx"), Answer("x"), Answer("", "filtered")]
    points, verdicts = rank_summaries(summaries, prefer_longer)
    assert (points, verdicts.total()) == ([5, 3, 0], 1)
    assert rank_summaries(summaries, prefer_longer, "excluded")[0] == [None, None, None]
