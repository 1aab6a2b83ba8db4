"""`model.input=audio`, against a mock server that demodulates the clips of `tts=fake`."""

import base64
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openai.types.chat import ChatCompletionUserMessageParam
from pydantic import TypeAdapter
from support import FAKE_PIPELINE_ARGS, get_runs, read_artifact_rows, run_plan
from support.api import make_completion_response
from support.plugins.fakes import demodulate_audio

import endow_exp
from endow_exp.core.audio import Audio

JOB_ARGS = [*FAKE_PIPELINE_ARGS, "model=gpt", "task=classify", "task.path=intents.csv", "task.limit=null"]
TEXTS = ["my card is lost", "the card broke", "please send a refund", "I want my refund"]


@pytest.fixture(autouse=True)
def intents(working_directory):
    pd.DataFrame({"text": TEXTS, "label": ["payment", "payment", "return", "return"]}).to_csv(
        "intents.csv", index=False
    )


def read_content(content):
    """Return the prompt with each clip replaced by what `asr=fake` makes of it."""
    if isinstance(content, str):
        return content
    texts = []
    for part in content:
        if part["type"] == "text":
            texts.append(part["text"])
        else:
            texts.append(demodulate_audio(Audio.decode(base64.b64decode(part["input_audio"]["data"]))))
    return "".join(texts)


def classify_content(content, request_count):
    text = read_content(content)
    return make_completion_response("payment" if "card" in text else "return" if "refund" in text else "?")


def test_audio_job_hears_the_clips_that_asr_transcribes(endow, api):
    api.fault = classify_content
    endow("run", "-m", *JOB_ARGS, "model.input=text,audio")

    audio_messages = [request["messages"][0] for request in api.requests if isinstance(request["prompt"], list)]
    assert len(audio_messages) == 4 * len(TEXTS)
    message_type = TypeAdapter(ChatCompletionUserMessageParam)
    for message in audio_messages:
        # Pydantic validates an `Iterable` lazily.
        parts = list(message_type.validate_python(message, strict=True)["content"])
        assert parts == message["content"]
        assert [part["type"] for part in parts] == ["text", "input_audio", "text"]

    text_run, audio_run = get_runs()
    text_scores, audio_scores = (read_artifact_rows(run, "scores.jsonl") for run in (text_run, audio_run))
    assert audio_scores == text_scores
    assert {row["accuracy"] for row in audio_scores} == {0, 1}
    assert "needed/asr" not in audio_run.data.metrics
    assert audio_run.data.metrics["computed/model"] == len(audio_messages)  # the reference replies are shared
    for name in ("transcripts.jsonl", "error_rates.jsonl"):
        assert {row["level"] for row in read_artifact_rows(audio_run, name)} == {"reference"}
    points = endow_exp.load_results(audio_run.info.run_id).points
    assert points.loc[points["level"] != "reference", "wer"].isna().all()
    endow("analyze")

    # Another seed changes the noisy clips, and so their keys, but not the dry ones.
    assert run_plan(endow, *JOB_ARGS, "model.input=audio")[1]["calls"].sum() == 0
    assert run_plan(endow, *JOB_ARGS, "model.input=audio", "seed=1")[1]["calls"].sum() == 3 * len(TEXTS)


def test_plan_loads_no_recognizer_and_does_not_price_audio(endow):
    stages, models = run_plan(endow, *JOB_ARGS, "model.input=audio", "asr._target_=missing.Recognizer", "cache.dir=new")
    assert dict(zip(stages["stage"], stages["to compute"], strict=True)) == {"tts": 4, "noise": 0, "model": 20}
    assert models[["input tokens", "dollars"]].isna().all(axis=None)


def test_settings_that_need_a_transcript_or_a_price_are_refused(endow):
    overrides = ["cleaner=fillers", "max_dollars=1", "asr=given"]
    errors = endow("plan", *JOB_ARGS, "model.input=audio", *overrides, fails="no transcript to clean").err
    assert "max_dollars cannot count audio tokens" in errors
    assert "asr=given has no audio" in errors


def test_whole_recordings_are_refused(endow, api):
    Path("call.wav").write_bytes(Audio(np.full(16000, 0.1, np.float32), 16000).encode("WAV", "PCM_16"))
    table = pd.DataFrame({"conversation": "a", "text": TEXTS, "label": ["payment", "return"] * 2, "audio": "call.wav"})
    table.to_csv("intents.csv", index=False)
    endow("run", *JOB_ARGS, "tts=recorded", "model.input=audio", fails="these are whole recordings")
