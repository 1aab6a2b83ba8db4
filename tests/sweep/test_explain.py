"""`endow explain` on planted truth: two names and a pair decide the label, and the frequent errors do not."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from support import FAKE_PIPELINE_ARGS, get_artifact_path, get_runs, read_artifact_rows
from support.api import make_completion_response

import endow_exp
from endow_exp.core.errors import EndowError

SENTENCES = {
    "branch": ("please book the Ashbourne office", "police book a ash born office"),
    "payment": ("please fix the contactless reader", "police fix a contact list reader"),
    "pair": ("please cancel the standing order", "police cancel a sanding border"),
    "other": ("please read the <b>news</b>", "police read a <b>news</b>"),
}
PLANTED_TERMS = {"Ashbourne", "contactless", "standing", "order"}
JOB_ARGS = ["task=classify", "task.path=calls.csv", "asr=given", "language.spacy_model=null"]
API_ARGS = [*JOB_ARGS, "model=gpt", "decoding=free"]


def classify_text(text):
    keywords = {"Ashbourne": "branch", "contactless": "payment", "standing order": "pair"}
    return next((label for keyword, label in keywords.items() if keyword in text), "other")


def classify_texts(texts):
    return [classify_text(text) for text in texts]


@pytest.fixture
def planted_data(working_directory, monkeypatch):
    monkeypatch.setenv("ENDOW_CACHE_DIR", str(working_directory / "cache"))
    rows = [
        (f"{reference} {number}", label, f"{reference} {number}", f"{hypothesis} {number}")
        for label, (reference, hypothesis) in SENTENCES.items()
        for number in range(10)
    ]
    pd.DataFrame(rows, columns=["text", "label", "asr:perfect", "asr:noisy"]).to_csv("calls.csv", index=False)


@pytest.fixture
def classifier_api(api, planted_data):
    api.fault = lambda prompt, count: make_completion_response(classify_text(prompt.split("Utterance:")[1]), prompt)
    return api


def plan_explanation(endow):
    return json.loads(endow("plan", "--explain", "--json").out)["estimates"]


def test_planted_terms_are_found_priced_cached_and_reported(endow, classifier_api):
    endow("run", *API_ARGS)
    run_request_count = len(classifier_api.requests)
    expected_cost, max_cost = plan_explanation(endow)
    assert len(classifier_api.requests) == run_request_count

    output = endow("explain", "--out", "out").out
    request_count = len(classifier_api.requests) - run_request_count
    assert request_count / 2 <= expected_cost["calls"] <= request_count * 2
    assert request_count <= max_cost["calls"]
    assert f"made {request_count} new model calls" in output
    assert output.endswith('cost the most: "Ashbourne", "contactless", "order" and "standing".\n')
    terms = pd.read_csv("out/terms.csv", index_col=0)
    assert terms["credit"].to_dict() == {"Ashbourne": 0.25, "contactless": 0.25, "order": 0.125, "standing": 0.125}
    assert tuple(terms.loc["Ashbourne", ["misrecognized_as", "count"]]) == ("ash born (10)", 10)
    assert set(Path("out/hotwords.txt").read_text().splitlines()) == PLANTED_TERMS
    page = Path("out/explanation.html").read_text()
    assert set(re.findall(r"<mark><del>[^<]*</del><ins>(\w+)</ins>", page)) == PLANTED_TERMS
    assert '<span class="explanation-harmless"><del>police</del>' in page

    assert [estimate["dollars"] for estimate in plan_explanation(endow)] == [0, 0]
    assert "made 0 new model calls" in endow("explain").out
    endow("analyze")
    assert "<ins>Ashbourne</ins></mark>" in Path("results/report.html").read_text()

    endow("run", *API_ARGS, "cleaner=terms", "cleaner.path=out/hotwords.txt")
    assert {
        row["accuracy"] for row in read_artifact_rows(get_runs()[-1], "scores.jsonl") if row["cleaner"] == "terms"
    } == {1}


def test_limits_and_invalid_arguments_stop_an_explanation(endow, classifier_api):
    endow("run", *API_ARGS, f"model.base_url={classifier_api.url}")
    run_request_count = len(classifier_api.requests)
    endow("plan", "--explain")
    record_path = get_artifact_path(get_runs()[0], "record.json")
    record = json.loads(record_path.read_bytes())
    record_path.write_text(json.dumps({**record, "imports": ["plugins-of-someone-else"]}))
    endow("explain", fails="add --trust")
    endow("explain", "--trust", "--level", "5dB", fails="use one of noisy, perfect")
    endow("explain", "--trust", "--max-terms", "0", fails="max_terms is 0")
    endow("explain", "--trust", "cleaner=nouns", fails="before any cleaner")
    endow("explain", "--trust", "model.name=gpt-4", fails="the model differs")
    endow("explain", "--trust", "max_dollars=0.0000001", fails="reached max_dollars")
    assert "nothing to explain" in endow("explain", "--trust", "--level", "perfect").out
    assert len(classifier_api.requests) == run_request_count
    assert Path("results/hotwords.txt").read_text() == ""

    Path("calls.csv").write_text(Path("calls.csv").read_text().replace("office", "store"))
    endow("explain", "--trust", fails="the dataset has changed")


@pytest.mark.usefixtures("planted_data")
def test_a_predict_function_is_explained():
    endow_exp.run_sweep(*JOB_ARGS, predict=classify_texts)
    results = endow_exp.explain(predict=classify_texts)
    assert set(results.hotwords) == PLANTED_TERMS
    assert results.curve.groupby("ranking")["recovered"].last()["credit"] == 1
    with pytest.raises(EndowError, match="predict="):
        endow_exp.explain()


def test_a_question_is_rerun_with_the_chunks_of_its_run(endow):
    endow("run", *FAKE_PIPELINE_ARGS, "model.context=150")
    endow("explain")
    record = json.loads(Path("results/explanation.json").read_bytes())
    rows = [row for row in read_artifact_rows(get_runs()[-1], "scores.jsonl") if row["level"] == record["level"]]
    assert record["hypothesis_score"] == pytest.approx(sum(row["fuzzy"] for row in rows) / len(rows))
    assert record["changed_score_count"] == 0


@pytest.mark.usefixtures("planted_data")
def test_a_run_counts_false_insertions(capsys):
    Path("terms.txt").write_text("contactless\nreads\nboarder\n")
    endow_exp.run_sweep(*JOB_ARGS, "cleaner=glossary", "cleaner.path=terms.txt", predict=classify_texts)
    rows = read_artifact_rows(get_runs()[-1], "term_errors.jsonl")
    counts = {
        (row["cleaner"], row["term"]): (row["misses"], row["false_insertions"])
        for row in rows
        if row["level"] == "noisy"
    }
    assert (counts["none", "contactless"], counts["glossary", "contactless"]) == ((10, 0), (0, 0))
    assert (counts["none", "boarder"], counts["glossary", "boarder"]) == ((0, 0), (0, 10))
    assert "false insertions" in capsys.readouterr().out


@pytest.mark.usefixtures("planted_data")
def test_another_predict_function_is_reported():
    endow_exp.run_sweep(*JOB_ARGS, predict=classify_texts)
    results = endow_exp.explain(predict=lambda texts: ["other"] * len(texts))
    assert "scores that differ from the run's: 30." in results.findings[1]


@pytest.mark.usefixtures("planted_data")
def test_frequency_baseline_is_compared_at_the_same_list_length():
    endow_exp.run_sweep(*JOB_ARGS, predict=classify_texts)
    results = endow_exp.explain(predict=classify_texts)
    assert re.search("the top 4 terms .* the top 4 by frequency", results.findings[2])


def test_a_loss_outside_exact_match_is_explained():
    calls = pd.DataFrame({"text": ["meet in Ashbourne"], "asr:noisy": ["meet in town"]})
    questions = pd.DataFrame({"question": ["Where?"], "answer": ["Ashbourne"]})

    def answer_questions(transcripts, questions):
        return [f"near {transcript.split()[-1]}" for transcript in transcripts]

    endow_exp.run_sweep(*JOB_ARGS[2:], data=calls, questions=questions, predict=answer_questions)
    record = endow_exp.explain(predict=answer_questions).record
    assert (record.metric, [entry.term for entry in record.terms]) == ("fuzzy", ["Ashbourne"])
    assert not endow_exp.explain(predict=answer_questions, metric="exact").record.lost_instances
    with pytest.raises(EndowError, match=r"metric macro_f1; use one of exact, fuzzy"):
        endow_exp.explain(predict=answer_questions, metric="macro_f1")


@pytest.mark.usefixtures("planted_data")
def test_a_transcription_run_is_rejected(endow):
    endow("run", "task=transcription", *JOB_ARGS[1:])
    endow("explain", fails="has task=transcription")


@pytest.mark.usefixtures("planted_data")
def test_an_exhausted_search_budget_is_reported():
    endow_exp.run_sweep(*JOB_ARGS, predict=classify_texts)
    assert "budget ran out on 30" in endow_exp.explain(predict=classify_texts, max_reruns=1).findings[1]


def test_a_run_scored_only_by_a_judge_is_rejected(endow, api):
    api.fault = lambda prompt, count: make_completion_response("3", prompt)
    Path("calls.csv").write_text("text,asr:noisy\nmeet in Ashbourne,meet in town\n")
    Path("questions.csv").write_text("question,answer\nWhere?,Ashbourne\n")
    judge_args = ["metric=rubric", "model=gpt", "model@judge=gpt"]
    endow("run", "task=qa", "task.questions=questions.csv", *JOB_ARGS[1:], *judge_args)
    endow("explain", fails="needs a judge")


def test_transcript_directories_are_explained():
    for directory, text in (("reference", "A: we meet\nB: in Ashbourne\n"), ("vendor", "we met in ash born\n")):
        Path(directory).mkdir()
        Path(directory, "call.txt").write_text(text)
    questions = pd.DataFrame({"conversation": ["call"], "question": ["Where?"], "answer": ["Ashbourne"]})

    def answer_questions(transcripts, questions):
        return [transcript.split()[-1] for transcript in transcripts]

    system_args = ["task.path=reference", "+asr.systems={vendor: vendor}"]
    endow_exp.run_sweep(*system_args, *JOB_ARGS[2:], questions=questions, predict=answer_questions)
    (entry,) = endow_exp.explain(predict=answer_questions).record.terms
    assert (entry.term, entry.misrecognitions, entry.credit.value) == ("Ashbourne", [("ash born", 1)], 1)
