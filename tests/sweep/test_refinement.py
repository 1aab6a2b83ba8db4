"""`refinement.max_levels`, from the command line to the analysis."""

import pandas as pd
import pytest
from support import (
    FAKE_MODEL_ARGS,
    FAKE_PIPELINE_ARGS,
    PRECOMPUTED_TRANSCRIPT_ARGS,
    get_computed_counts,
    get_runs,
    run_plan,
)

from endow_exp import load_results

CONVERSATION_COUNT = 30
TASK_ARGS = ["task=qa", "task.path=codes.csv", "task.questions=codes_questions.csv", "task.limit=null"]
JOB_ARGS = [*FAKE_PIPELINE_ARGS, *TASK_ARGS, "noise=packet_loss", "noise.rates=[0.005,0.8]", "clips_per_level=0"]
REFINEMENT_ARGS = ["refinement.max_levels=2", "refinement.loss=0.5"]


@pytest.fixture(autouse=True)
def write_dataset(working_directory):
    """The fake model answers every question on the reference text, and none at the harsh level."""
    keywords = "zorp quib flen trox"
    table = pd.DataFrame({"conversation": [f"call{index}" for index in range(CONVERSATION_COUNT)]})
    answers = [f"marigold{chr(ord('a') + index % 26)}" for index in range(CONVERSATION_COUNT)]
    table.assign(speaker="zorp", text=[f"{keywords} {answer}" for answer in answers]).to_csv("codes.csv", index=False)
    table.assign(question=keywords, answer=answers).to_csv("codes_questions.csv", index=False)


def get_pending_count(endow, stage, *arguments):
    stages, _ = run_plan(endow, *arguments)
    return stages.set_index("stage").loc[stage, "to compute"]


def test_added_levels_change_only_the_loss_point(endow):
    job_args = [*JOB_ARGS, "cleaner=fillers", "cache.dir=cache"]
    endow("run", *job_args)
    ladder = load_results(loss=0.5)
    planned_count = get_pending_count(endow, "asr", *job_args, *REFINEMENT_ARGS)
    output = endow("run", *job_args, *REFINEMENT_ARGS).out
    refined = load_results(loss=0.5)

    added_points = refined.points.query("refinement and metric == 'f1'")
    assert list(added_points["cleaner"]) == ["none", "none"]
    assert all(level in output for level in added_points["level"])
    pd.testing.assert_frame_equal(refined.points.query("not refinement").reset_index(drop=True), ladder.points)
    unchanged_columns = [name for name in ladder.summary if not name.startswith(("loss_wer", "run_id"))]
    pd.testing.assert_frame_equal(refined.summary[unchanged_columns], ladder.summary[unchanged_columns])
    ladder_width, refined_width = (
        results.summary.eval("loss_wer_upper - loss_wer_lower")[0] for results in (ladder, refined)
    )
    assert refined_width < ladder_width

    assert get_computed_counts("asr")[-1] == planned_count > 0
    assert get_pending_count(endow, "asr", *job_args, *REFINEMENT_ARGS) == 0
    assert "The results match" in endow("reproduce", "--trust", get_runs()[-1].info.run_id).out


def test_models_that_refine_differently_share_a_study(endow):
    endow("run", *JOB_ARGS, *REFINEMENT_ARGS)
    endow("run", *JOB_ARGS, "model.context=50000", "refinement.max_levels=1", "refinement.loss=0.5")
    results = load_results(experiment="endow")
    assert len(results.studies) == 1
    added_counts = results.points.query("metric == 'f1'").groupby("model", sort=False)["refinement"].sum()
    assert list(added_counts) == [2, 1]


@pytest.mark.parametrize(
    ("arguments", "expected_reason"),
    [
        ([*FAKE_PIPELINE_ARGS, *TASK_ARGS, "noise.snrs=[30,-30]"], "this noise has no further level"),
        ([*FAKE_MODEL_ARGS, *PRECOMPUTED_TRANSCRIPT_ARGS], "it needs a recognizer"),
    ],
)
def test_job_without_a_numeric_ladder_says_why_it_adds_no_level(endow, arguments, expected_reason):
    assert expected_reason in " ".join(endow("run", *arguments, *REFINEMENT_ARGS).out.split())
    assert not load_results().points["refinement"].any()
