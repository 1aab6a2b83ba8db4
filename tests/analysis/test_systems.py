"""Verdicts, comparisons, slices and findings of whole sweeps."""

import pandas as pd
import pytest
from support import FAKE_PIPELINE_ARGS, create_mlflow_client, get_runs
from support.parcel_calls import PARCEL_ARGS, write_parcel_calls

import endow_exp
from endow_exp.analysis.baseline import compare_with_baseline


def test_vendors_get_verdicts_costs_and_slices_but_no_curve_statistics(endow):
    write_parcel_calls("calls.csv", {"elm": range(0), "oak": range(30), "ash": range(0, 120, 15)})
    job_output = endow("run", *PARCEL_ARGS, "task.path=calls.csv", "+asr_prices={oak: 0.4}").out
    output = endow("analyze", "--slice", "Line").out
    systems = pd.read_csv("results/systems.csv").set_index("system")
    assert systems["verdict"].to_dict() == {"elm": "pass", "oak": "fail", "ash": "inconclusive"}
    assert systems.loc[["elm", "oak", "ash"], "relative_loss"].tolist() == pytest.approx(
        [0, 30 / 120, 8 / 120], abs=1e-5
    )
    assert systems["asr_dollars_per_audio_hour"].dropna().to_dict() == {"oak": 0.4}
    assert systems["further_conversations"].dropna().index.tolist() == ["ash"]
    assert "inconclusive" in job_output
    assert not [word for word in ("AUC", "NTP", "exceeds chance") if word in job_output + output]
    assert "falls from 100.0 to 93.3" in output
    assert "too little data for a verdict" in output
    assert "elm is better than oak, by 25.0" in output
    assert "No system scores higher than elm. It is better than ash and oak." in output
    comparisons = pd.read_csv("results/comparisons.csv").set_index(["first", "second"])
    assert comparisons.loc[("elm", "oak"), "better"] == "elm"

    slices = pd.read_csv("results/slices.csv").set_index(["system", "value"])
    assert slices.loc[("oak", "mobile"), ["relative_loss", "wer", "conversations"]].tolist() == [0.75, 0.15, 40]
    assert slices[slices["differ"]].index.unique("system").tolist() == ["oak"]
    assert output.count("than with other values") == 1
    assert "With line=mobile, oak loses more" in output
    endow("analyze", "--slice", "accent", fails="use one of line")


def test_prompts_are_named_and_compared_and_a_failed_job_is_reported(endow):
    prompts = ",".join(f'"{{transcript}} {word} {{question}}"' for word in ("Briefly", "Politely", "Rudely"))
    endow("run", "-m", *FAKE_PIPELINE_ARGS, "noise.snrs=[0]", f"task.prompt={prompts}")
    create_mlflow_client().set_terminated(get_runs()[2].info.run_id, "FAILED")
    results = endow_exp.load_results(loss=0.025)
    first, second = results.systems["system"].unique()
    assert ("Briefly" in first, "Politely" in second) == (True, True)
    assert results.systems["snr"].dropna().tolist() == [0, 0]
    scores = results.systems.set_index(["system", "level"])["score"]
    differences = results.comparisons.set_index("level")["difference"]
    assert differences["0dB"] == pytest.approx(scores[first, "0dB"] - scores[second, "0dB"])
    assert differences["mean"] == pytest.approx(scores[first].mean() - scores[second].mean())
    missing, verdict, *_ = results.findings["sample"]
    assert missing.startswith("Missing")
    assert "Rudely" in missing
    assert verdict.startswith("With 2.5% loss allowed")


def test_cleaner_findings_agree_with_the_summary_and_name_their_correction(endow):
    write_parcel_calls("calls.csv", {"oak": range(5)})
    # The gain is 5 of 120 calls: significant alone, but not among 3 comparisons.
    arguments = [argument for argument in PARCEL_ARGS if "spacy_model" not in argument]
    endow("run", "-m", *arguments, "task.path=calls.csv", "cleaner=content,nouns")
    results = endow_exp.load_results()
    row = results.summary.query("metric == 'fuzzy' and cleaner != 'none'").iloc[0]
    (finding,) = [sentence for sentence in results.findings["qa"] if "from chance" in sentence]
    assert row["gain_lower"] < 0 < row["gain"]
    assert f"[{row['gain_lower']:.3f}, {row['gain_upper']:.3f}]" in finding
    assert "Bonferroni-corrected for 3 comparisons" in finding


def test_baseline_check_names_both_sides_by_the_setting_that_differs(endow):
    run_ids = []
    for word in ("Briefly", "Politely"):
        endow("run", *FAKE_PIPELINE_ARGS, "noise.snrs=[0]", f'task.prompt="{{transcript}} {word} {{question}}"')
        run_ids.append(endow_exp.load_results().systems["run_id"].iloc[0])
    candidate, baseline = (endow_exp.load_results([run_id]) for run_id in reversed(run_ids))
    (table,) = compare_with_baseline(candidate.system_analyses, baseline.system_analyses, [])
    assert table["system"].str.contains("Politely").all()
    assert table["baseline"].str.contains("Briefly").all()
