"""The default and the published definitions of the aggregates, and the reporting of failed replies, end to end."""

import pytest
from support.api import make_completion_response

import endow_exp

CLASSIFY_ARGS = ["task=classify", "task.path=rows.csv", "asr=given", "model=gpt"]
PUBLISHED_DEFINITION_ARGS = ["wer_average=conversation", "macro_f1_labels=all", "withheld=excluded"]


@pytest.fixture
def dataset_file(working_directory):
    """Six short rows and two long ones. `elm` garbles the short rows, and `oak` four words of each long one."""
    rows = [f"{word},stop,mumble,{word}" for word in ("halt", "quit", "cease", "end", "enough", "finish")]
    for day in ("monday", "friday"):
        text = f"please carry on with my order for {day} as planned"
        rows.append(f"{text},go,{text},peas marry in wit my order for {day} as planned")
    (working_directory / "rows.csv").write_text("\n".join(["text,label,asr:elm,asr:oak", *rows]))


def answer_or_withhold(prompt, request_count):
    if "mumble" in prompt:
        return make_completion_response(None, finish="content_filter")
    return make_completion_response("go" if "my order" in prompt else "stop", prompt)


def get_points(results, metric):
    return results.points[results.points["metric"] == metric].set_index("level")


def test_default_and_published_definitions_give_separate_curves(endow, api, working_directory, dataset_file):
    api.fault = answer_or_withhold
    with (working_directory / "rows.csv").open("a") as file:
        file.write("\nhold on,wait,hold on,hold on")
    subset_args = ["task.limit=8", "task.sampling=first"]  # leaves the label "wait" without an instance
    output = endow("run", *CLASSIFY_ARGS, *subset_args).out
    default_results = endow_exp.load_results()
    points = get_points(default_results, "macro_f1")
    assert points["wer"].tolist() == pytest.approx([0, 6 / 26, 8 / 26])
    assert points["score"].tolist() == pytest.approx([1, 0.5, 1])
    assert default_results.summary["trivial"][0] == pytest.approx(6 / 7 / 2)
    note = default_results.findings["classify"][0]
    assert "6 of 24 replies were withheld by the provider's content filter (elm: 6 of 8)" in note
    assert output.index(note) < output.index("Macro-F1")

    endow("run", *CLASSIFY_ARGS, *subset_args, *PUBLISHED_DEFINITION_ARGS)
    published_results = endow_exp.load_results()
    points = get_points(published_results, "macro_f1")
    assert points["wer"].tolist() == pytest.approx([0, 0.75, 0.1])
    assert points["score"].tolist() == pytest.approx([2 / 3, 1 / 3, 2 / 3])
    assert get_points(published_results, "accuracy")["n"].tolist() == [8, 2, 8]
    assert len(endow_exp.load_results(experiment="endow").studies) == 2


@pytest.mark.parametrize(
    ("response", "description"),
    [
        (make_completion_response(None, finish="content_filter"), "withheld"),
        (make_completion_response("Let me consider", finish="length"), "truncated"),
        (make_completion_response("Hard to say"), "unparsed"),
    ],
)
def test_run_without_usable_replies_scores_zero_and_reports_the_cause_first(
    endow, api, dataset_file, response, description
):
    api.fault = lambda prompt, request_count: response
    output = endow("run", *CLASSIFY_ARGS).out
    results = endow_exp.load_results()
    assert (results.points["score"] == 0).all()
    assert f"24 of 24 replies were {description}" in results.findings["classify"][0]
    assert output.index(description) < output.index("Macro-F1")


def test_reference_reply_is_counted_once_for_several_cleaners(endow, api, working_directory):
    text = "\n".join(["text,label,asr:elm", "rude,stop,food", "halt,stop,halt", "continue,go,continue"])
    (working_directory / "rows.csv").write_text(text)
    api.fault = lambda prompt, request_count: make_completion_response(
        "stop", finish="content_filter" if "rude" in prompt else "stop"
    )
    endow("run", "-m", *CLASSIFY_ARGS, "cleaner=fillers,advs")
    note = endow_exp.load_results().findings["classify"][0]
    assert "1 of 12 replies were withheld by the provider's content filter (reference: 1 of 3)" in note


def test_every_token_of_a_withheld_probe_turn_is_wrong(endow, api, working_directory):
    turn_template = "1\tuh\t_\t_\t_\t_\t2\tdiscourse\t_\t_\n2\t{}\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    (working_directory / "talk.conllu").write_text(turn_template.format("certainly") + turn_template.format("zounds"))
    api.fault = lambda prompt, request_count: make_completion_response(
        "certainly", finish="content_filter" if "zounds" in prompt else "stop"
    )
    for withheld_policy, expected in (("wrong", 0.5), ("excluded", 1)):
        endow("run", "task=disfluency_gum", "task.path=talk.conllu", "model=gpt", f"withheld={withheld_policy}")
        results = endow_exp.load_results()
        scores = results.probe["probe_scores"].query("not baseline and tokens == 'all'").set_index("measure")["value"]
        assert scores[["accuracy", "recall", "tnr"]].tolist() == [expected] * 3
        assert "1 of 2 replies were withheld" in results.findings["disfluency_gum"][0]


def test_judge_without_verdicts_gives_no_points_and_is_reported_first(endow, api):
    task_args = ["task=summarize", "task.path=examples/calls.csv", "task.questions=examples/summaries.csv"]
    arguments = [*task_args, "asr=given", "model=gpt", "metric=pairwise", "judge.name=judge", "judge.concurrency=1"]
    api.fault = lambda prompt, request_count: make_completion_response(
        "Hard to say" if api.requests[request_count - 1]["model"] == "judge" else f"Summary {request_count}."
    )
    endow("run", *arguments)
    endow("analyze")
    results = endow_exp.load_results()
    assert "replies have no verdict" in results.findings["summarize"][0]
    assert get_points(results, "pairwise")["score"].isna().all()
