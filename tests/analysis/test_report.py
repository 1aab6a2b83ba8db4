"""The HTML report in a browser, and the tables and frames of `endow analyze`."""

import contextlib
import csv
import json

import pytest
from support import AUDIO_PIPELINE_ARGS, PRECOMPUTED_TRANSCRIPT_ARGS, SMOLLM, get_runs, report
from support.api import make_completion_response

import endow_exp

INJECTION_STRINGS = ["<script>window.injected=1</script><img src=x onerror=window.injected=1>", "=1+1", r"\input{x}"]
DISFLUENCY_ARGS = ["task=disfluency_gum", "task.path=talk.conllu"]


@pytest.fixture
def open_report(browser, working_directory):
    """Yield a function that opens the report, which stays open until teardown."""
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(report.open_report(browser, working_directory))


@pytest.fixture
def treebank_file(working_directory):
    turns = [
        [("uh", 2, "discourse"), ("yes", 0, "root")],
        [("I", 2, "reparandum"), ("I", 3, "nsubj"), ("agree", 0, "root")],
    ]
    lines = []
    for turn in turns:
        for token_id, (form, head, relation) in enumerate(turn, start=1):
            lines.append(f"{token_id}\t{form}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n")
        lines.append("\n")
    (working_directory / "talk.conllu").write_text("".join(lines))


def test_clicking_a_point_shows_its_instances_and_clips(endow, open_report):
    endow("run", *AUDIO_PIPELINE_ARGS, "cleaner=nouns")
    endow("analyze")
    page = open_report()
    traces = page.locator(".curves .scatterlayer .trace")
    curve_traces = traces.filter(has=page.locator(".js-line")).filter(has=page.locator(".point"))
    page.select_option("select.level", "dry")
    curve_traces.first.locator(".point").last.click(force=True)
    page.wait_for_function("() => document.querySelector('select.level').value === '-5dB'")
    assert page.locator(".instance del").count() > 0
    play_and_get_duration = (
        "audio => new Promise(resolve => { audio.ontimeupdate = () => resolve(audio.duration); audio.play(); })"
    )
    assert page.locator(".instance audio").first.evaluate(play_and_get_duration) > 0.5
    page.select_option("select.cleaner", "nouns")
    assert "After cleaning" in page.locator(".instance").first.inner_text()
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")


def test_user_text_is_escaped_in_html_csv_and_latex(endow, api, working_directory, open_report):
    header = ["text", "label", "speaker", *(f"asr:{text}" for text in INJECTION_STRINGS)]
    hypotheses = [f"heard {text}" for text in INJECTION_STRINGS]
    rows = [[f"say {text}", text, text, *hypotheses] for text in INJECTION_STRINGS]
    with (working_directory / "rows.csv").open("w") as file:
        csv.writer(file).writerows([header, *rows])
    api.fault = lambda prompt, request_count: make_completion_response(
        INJECTION_STRINGS[0] if "Utterance: say" in prompt else "<b>no</b>", prompt
    )
    for name in INJECTION_STRINGS[1:]:
        endow("run", "task=classify", "task.path=rows.csv", "asr=given", "model=gpt", f"model.name='{name}'")
    endow("analyze", "--experiment=endow")
    page = open_report()
    assert "<script>window.injected=1" in page.locator(".instances").inner_text()
    assert page.evaluate("window.injected") is None
    assert page.locator("img, .instances b").count() == 0
    for path in (working_directory / "results").rglob("*.csv"):
        assert not [cell for row in csv.reader(path.open()) for cell in row if cell.startswith("=")]
    latex = (working_directory / "results/tables/table3.tex").read_text()
    assert r"\textbackslash{}input\{x\}" in latex
    assert r"\input" not in latex


def test_sweep_results_load_as_data_frames_with_model_comparisons(endow, api):
    api.fault = lambda prompt, request_count: make_completion_response(
        "Monday" if api.requests[request_count - 1]["model"] == "b" else "x", prompt
    )
    sweep_args = ["model=gpt", "model.name=a,b", "model.concurrency=1", "cleaner=nouns,ents"]
    endow("run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, *sweep_args)
    results = endow_exp.load_results()
    assert (len(results.summary), len(results.points), len(results.instances)) == (18, 54, 2 * 3 * 3 * 7)
    assert len(results.comparisons.query("compared == 'models'")) == 3
    assert "does not clearly beat the majority-class baseline" in " ".join(results.findings["qa"])
    assert len(endow_exp.load_results(get_runs()[0].info.run_id).summary) == 6


def test_disfluency_outputs_are_scored_and_shown_by_token(endow, api, working_directory, treebank_file, open_report):
    api.fault = lambda prompt, request_count: make_completion_response(json.dumps(["uh", "I agree totally"]), prompt)
    endow("run", *DISFLUENCY_ARGS, "model=gpt", "task.protocol=json")
    metrics = get_runs()[0].data.metrics
    expected_metrics = {
        "accuracy": 3 / 5,
        "recall": 2 / 3,
        "tnr": 0.5,
        "invented_words": 1,
        "removed/reparandum": 1,
        "missing/other dependents": 0.5,
    }
    assert {name: metrics[name] for name in expected_metrics} == pytest.approx(expected_metrics)
    endow("analyze")
    page = open_report()
    expected_tokens = {
        "false-positive": ["uh"],
        "false-negative": ["yes"],
        "true-negative": ["I"],
        "invented": ["totally"],
    }
    assert {name: page.locator(f".turns .{name}").all_inner_texts() for name in expected_tokens} == expected_tokens
    assert "filler rule" in (working_directory / "results/tables/probe_table3.md").read_text()


def test_disfluency_run_with_a_local_model_logs_baselines_and_needs_no_audio(endow, treebank_file):
    endow("run", *DISFLUENCY_ARGS, "model=smollm", f"model.name={SMOLLM}")
    metrics = get_runs()[0].data.metrics
    assert (metrics["baseline/keep everything/tnr"], metrics["baseline/filler rule/accuracy"]) == (0, 1)
    assert metrics["recall"] > 0.5
    assert "needed/model" in metrics
    assert "needed/tts" not in metrics
