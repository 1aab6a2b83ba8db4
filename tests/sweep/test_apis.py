"""Sweeps against model and transcription APIs: faults, cost limits, secrets and real servers."""

import time
import zlib

import pandas as pd
import pytest
from support import (
    API_JOB_ARGS,
    FAKE_MODEL_ARGS,
    FLAN,
    PRECOMPUTED_TRANSCRIPT_ARGS,
    SMOLLM,
    WHISPER,
    get_artifact_path,
    get_computed_counts,
    get_runs,
    read_artifact_rows,
    run_plan,
)
from support.api import make_completion_response, make_error_response

SUMMARIZATION_ARGS = [
    "task=summarize",
    "task.path=examples/calls.csv",
    "task.questions=examples/summaries.csv",
    "asr=given",
    "language.spacy_model=null",
]
API_KEY = "sk-planted-4f9a1c77e2"


def test_transient_failures_of_a_fifth_of_requests_change_no_score(endow, api):
    endow("run", *API_JOB_ARGS, "cache.dir=clean")
    faults = [lambda: make_error_response(429, Retry_After=0), lambda: make_error_response(500), lambda: time.sleep(2)]
    request_count = len(api.requests)
    api.requests.clear()
    api.fault = lambda prompt, count: faults[count // 5 % 3]() if count % 5 == 0 else None
    endow("run", *API_JOB_ARGS, "cache.dir=faulty", "model.timeout=1")
    assert len(api.requests) > 1.15 * request_count
    assert len({get_artifact_path(run, "points.csv").read_text() for run in get_runs()}) == 1


def test_failed_calls_give_no_curve_and_are_the_only_calls_of_a_rerun(endow, api):
    api.fault = lambda prompt, count: make_error_response(500) if "bent?" in prompt else None
    endow("run", *API_JOB_ARGS, "model.retries=0", fails="3 calls of the model stage failed")
    assert get_runs()[0].info.status == "FAILED"
    assert not get_artifact_path(get_runs()[0], "points.csv").exists()
    endow("analyze", fails="no finished run")
    api.fault = lambda prompt, count: None
    api.requests.clear()
    endow("run", *API_JOB_ARGS)
    assert len(api.requests) == 3


def test_filtered_replies_are_counted_and_scored_as_wrong(endow, api):
    api.fault = lambda prompt, count: make_error_response(400, code="content_filter") if "bent?" in prompt else None
    assert "3 of 21 replies were withheld" in endow("run", *API_JOB_ARGS).out
    assert set(pd.read_csv(get_artifact_path(get_runs()[0], "points.csv"))["n"]) == {7}


def test_max_dollars_stops_a_sweep_and_keeps_its_completions(endow, api):
    sweep = ["run", "-m", *API_JOB_ARGS, "cleaner=fillers,none"]
    endow(*sweep, "max_dollars=0.0002", fails="reached max_dollars=0.0002")
    assert 0 < sum(run.data.metrics["spent/model/dollars"] for run in get_runs()) <= 0.0002
    endow(*sweep)
    assert len(api.requests) == len({request["prompt"] for request in api.requests})


@pytest.mark.parametrize(("temperature", "expected_seeds"), [(0.8, {0, 1}), (0, {None})])
def test_each_seed_is_a_new_sample_only_when_sampling(endow, api, temperature, expected_seeds):
    endow("run", "-m", *API_JOB_ARGS, f"model.temperature={temperature}", "seed=0,1", "cache.dir=cache")
    assert {request.get("seed") for request in api.requests} == expected_seeds
    assert len(api.requests) == len(expected_seeds) * len({request["prompt"] for request in api.requests})


def test_two_served_models_are_never_mixed(endow, api):
    api.fault = lambda prompt, count: make_completion_response("Tuesday", prompt, model="weights-v1")
    endow("run", *API_JOB_ARGS, "cache.dir=cache")
    assert {row["served_model"] for row in read_artifact_rows(get_runs()[0], "prompts_and_replies.jsonl")} == {
        "weights-v1"
    }
    api.fault = lambda prompt, count: make_completion_response("Tuesday", prompt, model="weights-v2")
    command = ["run", *API_JOB_ARGS, "cache.dir=cache", "cleaner=fillers"]
    assert "model.revision" in endow(*command, fails="(weights-v1, weights-v2)").err
    endow(*command, "model.revision=2")
    assert {row["served_model"] for row in read_artifact_rows(get_runs()[-1], "prompts_and_replies.jsonl")} == {
        "weights-v2"
    }


def test_max_dollars_requires_a_price(endow, api):
    endow("run", *API_JOB_ARGS, "model.name=mystery", "max_dollars=1", fails="needs the price of mystery")


def test_a_plan_counts_judge_calls_and_dollars_without_a_key(endow):
    _, models = run_plan(endow, *SUMMARIZATION_ARGS, "model=gpt", "metric=pairwise", f"model.tokenizer={SMOLLM}")
    assert models.set_index("role")["calls"].to_dict() == {"model": 9, "judge": 9}
    assert (models["dollars"] > 0).all()


def test_a_real_local_judge_awards_a_constant_total_per_instance(endow, api):
    api.fault = lambda prompt, count: make_completion_response(
        f"A summary, number {zlib.crc32(prompt.encode())}.", prompt
    )
    result = endow(
        "run", *SUMMARIZATION_ARGS, "model=gpt", "metric=pairwise", "model@judge=flan_t5", f"judge.name={FLAN}"
    )
    points = pd.DataFrame(read_artifact_rows(get_runs()[0], "scores.jsonl")).groupby("instance")["pairwise"].sum()
    assert set(points) == {3 * 2 + 3}  # three pairs, and three ties with itself
    assert "the judge" in result.out
    assert get_runs()[0].data.metrics["spent/judge/calls"] == 9


def test_api_keys_appear_in_no_file_or_output(endow, api, working_directory, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    monkeypatch.setenv("GATEWAY", API_KEY[::-1])
    results = [endow("run", "-m", *API_JOB_ARGS, "cache.dir=cache", "+model.extra.api_key=${oc.env:GATEWAY}")]
    assert (api.requests[0]["headers"]["authorization"], api.requests[0]["api_key"]) == (
        f"Bearer {API_KEY}",
        API_KEY[::-1],
    )
    api.fault = lambda prompt, count: make_error_response(400, f"bad request from {API_KEY}")
    results.append(endow("run", *API_JOB_ARGS, "cache.dir=cache", fails="was refused"))
    results.append(endow("run", *API_JOB_ARGS, f"+model.extra.note={API_KEY}", fails="holds a secret"))
    results.append(endow("run", *API_JOB_ARGS, "+model.api_key=sk-typed-in", fails="holds a secret"))
    results.append(
        endow("run", *API_JOB_ARGS, "model.base_url='http://me:sk-typed-in@127.0.0.1:1'", fails="holds a secret")
    )
    results.append(endow("analyze"))
    all_output = (
        b"".join(file.read_bytes() for file in working_directory.rglob("*") if file.is_file()) + repr(results).encode()
    )
    assert not [secret for secret in (API_KEY, API_KEY[::-1], "sk-typed-in") if secret.encode() in all_output]


def test_a_real_server_gives_the_answers_of_local_inference(endow, transformers_server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", transformers_server)
    arguments = [*PRECOMPUTED_TRANSCRIPT_ARGS, "task.limit=1", "task.max_tokens=4", f"model.name={SMOLLM}"]
    endow("run", "-m", *arguments, "model=mistral,llama3,gpt", "language.spacy_model=null")
    mistral, llama, served = ([row["answer"] for row in read_artifact_rows(run, "scores.jsonl")] for run in get_runs())
    assert mistral == llama == served
    assert get_computed_counts("model") == [6, 0, 6]


def test_a_real_transcription_endpoint(endow, transformers_server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", transformers_server)
    endow(
        "run",
        *FAKE_MODEL_ARGS,
        *("task=classify", "task.path=examples/intents.csv", "task.limit=3", "noise=packet_loss", "noise.rates=[0.1]"),
        "asr=api",
        f"asr.name={WHISPER}",
        "asr.language=null",
        "asr.concurrency=1",
    )
    assert get_runs()[0].data.metrics["wer/dry"] < 0.2
