import pytest
from support import read_expected_values

from endow_exp.core.dataset import Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.rouge import RougeMetric
from endow_exp.metric.span import SpanMetric

# Pairs of a reference and a prediction that the authors' code accepts as an exact match.
FALSE_EXACT_MATCHES = {
    ("Two years", "2 years"),
    ("Two years", "2"),
    ("280", "3"),
    ("no one", "1"),
    ("good point", "0"),
    ("3.0", "thirty"),
}


def compute_paper_scores(metric_class, references, prediction):
    return metric_class(normalizer="paper").score([(Instance("", tuple(references)), Answer(prediction))])[0]


@pytest.mark.shared
def test_span_scores_match_the_authors_except_for_documented_differences():
    for case in read_expected_values("qa")["cases"]:
        scores = compute_paper_scores(SpanMetric, case["golds"], case["prediction"])
        pair = (*case["golds"][:1], case["prediction"])
        if pair in FALSE_EXACT_MATCHES:
            assert scores["exact"] == 0, pair
        elif pair == ("twenty-one", "21"):
            assert scores["exact"] == 1
        else:
            assert scores == pytest.approx({name: case[name] for name in scores}), pair


@pytest.mark.parametrize(
    ("references", "prediction", "expected"),
    [
        (["3"], "Three.", 1),
        (["three"], "3", 1),
        (["panels of three"], "3", 0),
        ([], "Unanswerable", 1),
        (["x", "The Y"], "y", 1),
    ],
)
def test_exact_match(references, prediction, expected):
    assert compute_paper_scores(SpanMetric, references, prediction)["exact"] == expected


def test_rouge_matches_the_rouge_score_library():
    from rouge_score.rouge_scorer import RougeScorer

    reference, summary = "The teams were running late, again.", "The team ran late; it's 2 days."
    library_scores = RougeScorer(list(RougeMetric.ranges)).score(reference, summary)
    expected = {name: score.fmeasure for name, score in library_scores.items()}
    assert compute_paper_scores(RougeMetric, [reference], summary) == expected


def test_rouge_distinguishes_non_ascii_letters():
    assert compute_paper_scores(RougeMetric, ["żółć"], "żółć")["rouge1"] == 1
    assert compute_paper_scores(RougeMetric, ["kość"], "koń")["rouge1"] == 0
