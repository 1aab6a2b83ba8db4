"""The intervals and verdicts of task=transcription, where a long conversation is many trials."""

import numpy as np
import pandas as pd
import pytest
from support.report import open_report

import endow_exp
from benchmarks import word_accuracy as simulation
from endow_exp.analysis.word_segments import compute_segment_fraction

WORD_COUNT = 1000
ERROR_COUNTS = {
    "exact": [0] * 8,
    "good": [18, 22, 20, 25, 15, 21, 19, 20],
    "poor": [70, 62, 81, 75, 66, 90, 58, 74],
}


def run_transcription(endow, error_counts_by_system, *overrides):
    words = ["parcel"] * WORD_COUNT
    columns = {
        "conversation": [f"call{index}" for index in range(8)],
        "text": " ".join(words),
        "line": list("aaaaaabb"),
    }
    for system, error_counts in error_counts_by_system.items():
        columns[f"asr:{system}"] = [" ".join(["pencil"] * count + words[count:]) for count in error_counts]
    pd.DataFrame(columns).to_csv("calls.csv", index=False)
    endow("run", "task=transcription", "task.path=calls.csv", "asr=given", "language.spacy_model=null", *overrides)


def test_eight_long_calls_settle_verdicts_and_the_reference_is_exact(endow):
    run_transcription(endow, ERROR_COUNTS)
    results = endow_exp.load_results(slices=["line"])
    systems = results.systems.set_index("system")
    assert systems["verdict"].to_dict() == {"exact": "pass", "good": "pass", "poor": "fail"}
    assert 0.072 < systems.loc["poor", "relative_loss_upper"] < 0.11
    assert 0 < systems.loc["exact", "relative_loss_upper"] < 0.01
    points = results.points.set_index("level")
    assert points.loc["reference", ["lower", "upper"]].tolist() == [1, 1]
    assert 0.99 < points.loc["exact", "lower"] < 1
    slice_verdicts = results.slices.query("system == 'good'").set_index("value")["verdict"]
    assert slice_verdicts.to_dict() == {"a": "pass", "b": "inconclusive"}


def test_unchanged_system_passes_against_its_baseline_and_the_report_shows_no_answers(
    endow, browser, working_directory
):
    run_transcription(endow, {"poor": ERROR_COUNTS["poor"]})
    run_id = endow_exp.load_results().systems["run_id"].iloc[0]
    assert "1 pass, 0 fail, 0 inconclusive" in endow("check", "--baseline", run_id).out
    endow("analyze")
    with open_report(browser, working_directory) as page:
        assert "pencil" in page.inner_text(".instances")
        assert "unanswerable" not in page.inner_text(".instances")
        assert not page.is_visible("select.model")


def test_cleaner_findings_name_no_model(endow):
    run_transcription(endow, {"poor": ERROR_COUNTS["poor"]}, "cleaner=speakers")
    findings = " ".join(endow_exp.load_results().findings["transcription"])
    assert "changes in word accuracy from chance" in findings


@pytest.mark.parametrize(
    ("word_counts", "expected"),
    [([7] * 5, 1), ([2000] * 5, 0.01), ([10] * 4 + [560], 60 / 600), ([2000] * 4, np.inf)],
)
def test_segment_fraction(word_counts, expected):
    word_counts = np.array(word_counts, dtype=float)
    assert compute_segment_fraction(word_counts, word_counts) == pytest.approx(expected)


@pytest.mark.parametrize(("conversation_count", "median_word_count"), [(8, 8000), (35, 10)])
def test_simulated_coverage_is_at_least_nominal(conversation_count, median_word_count):
    lower, upper = simulation.simulate_bounds(conversation_count, median_word_count, 0.6, 300)
    assert np.mean((lower <= simulation.TRUE_ERROR_RATE) & (upper >= simulation.TRUE_ERROR_RATE)) >= 0.95
