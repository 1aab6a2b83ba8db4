"""What a run stores for slices and for the choice of a recognizer: instance metadata and ASR costs."""

import json
from pathlib import Path

from support import (
    FAKE_MODEL_ARGS,
    FAKE_PIPELINE_ARGS,
    PRECOMPUTED_TRANSCRIPT_ARGS,
    get_artifact_path,
    get_computed_counts,
    get_runs,
    read_artifact_rows,
)


def read_asr_costs(run):
    return json.loads(get_artifact_path(run, "record.json").read_bytes())["asr_costs"]


def test_question_has_the_columns_that_are_constant_in_its_conversation(endow):
    Path("turns.csv").write_text(
        "conversation,speaker,text,asr:alder,region,mood\n"
        "a,Agent,Hello from Leeds,hello from leads,north,calm\n"
        "a,Caller,Hello again,hello again,,angry\n"
        "b,Agent,Hello from Dover,hello from dover,south,calm\n"
    )
    Path("asked.csv").write_text("conversation,question,answer\na,From where?,Leeds\nb,From where?,Dover\n")
    endow("run", *FAKE_MODEL_ARGS, "task=qa", "task.path=turns.csv", "task.questions=asked.csv", "asr=given")
    rows = read_artifact_rows(get_runs()[-1], "metadata.jsonl")
    assert {row["conversation"]: row["values"] for row in rows} == {
        "a": {"region": "north"},
        "b": {"region": "south", "mood": "calm", "speaker": "Agent"},
    }


def test_precomputed_system_has_a_price_and_no_timing(endow):
    endow("run", *FAKE_MODEL_ARGS, *PRECOMPUTED_TRANSCRIPT_ARGS, "+asr_prices.alder=0.36")
    assert read_asr_costs(get_runs()[-1]) == {"alder": {"dollars_per_audio_hour": 0.36, "seconds_per_audio_hour": None}}


def test_cached_job_reports_the_timing_of_the_job_that_transcribed(endow):
    for _ in range(2):
        endow("run", *FAKE_PIPELINE_ARGS, "cache.dir=cache")
    first_costs, cached_costs = map(read_asr_costs, get_runs())
    assert get_computed_counts("asr")[-1] == 0
    assert first_costs["dry"]["seconds_per_audio_hour"] is not None
    assert cached_costs == first_costs
