"""The examples and prompts that a run stores, and the word diffs that the report makes of them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import API_JOB_ARGS, get_artifact_path, get_runs, read_artifact_rows
from support.report import run_noisy_job

from endow_exp.analysis.report.format_1_examples import restore_examples
from endow_exp.analysis.report.word_diff import diff_words, trim_diff
from endow_exp.records.reader import Run


@given(word_count=st.integers(1, 400), data=st.data())
def test_trimmed_diff_shows_exactly_the_substituted_word(word_count, data):
    words = [f"word{index}" for index in range(word_count)]
    error_index = data.draw(st.integers(0, word_count - 1))
    hypothesis = [*words[:error_index], "wrong", *words[error_index + 1 :]]
    segments = trim_diff(diff_words(" ".join(words), " ".join(hypothesis)))
    assert [segment for segment in segments if isinstance(segment, tuple)] == [(words[error_index], "wrong")]
    context = " ".join(segment for segment in segments if isinstance(segment, str)).split()
    assert set(words[max(error_index - 5, 0) : error_index + 5]) - set(context) == {words[error_index]}
    assert len(context) < 110


def test_format_1_examples_are_restored_whole_and_in_spoken_order(tmp_path):
    start = "so " * 300
    texts = {"reference": ["hello", start + "Monday"], "5dB": ["yellow", start + "money"]}
    rows = [{"level": level, "text": text} for level, level_texts in texts.items() for text in level_texts]
    (tmp_path / "transcripts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    truncated = start[:700] + " …"
    utterances = [{"reference": truncated, "heard": truncated}, {"reference": "hello", "heard": "yellow"}]
    example = {"level": "5dB", "cleaner": "none", "utterances": utterances}
    (restored,) = restore_examples(Run.from_directory(tmp_path), [example])
    assert [utterance["heard"] for utterance in restored["utterances"]] == texts["5dB"]


def test_stored_examples_have_audio_and_are_in_spoken_order(endow, api):
    run_noisy_job(endow, api)
    (run,) = get_runs()
    transcript = [row["text"] for row in read_artifact_rows(run, "transcripts.jsonl") if row["level"] == "reference"]
    examples = read_artifact_rows(run, "examples.jsonl")
    assert len(examples) > 3
    for example in examples:
        indices = [transcript.index(utterance["reference"]) for utterance in example["utterances"]]
        assert indices == sorted(indices)
        assert all(get_artifact_path(run, utterance["clip"]).stat().st_size for utterance in example["utterances"])


@pytest.mark.parametrize("limit", [0, 2])
def test_clips_per_level_limits_the_stored_audio(endow, api, limit):
    run_noisy_job(endow, api, f"clips_per_level={limit}")
    assert len(list(get_artifact_path(get_runs()[0], "clips").glob("-5dB*"))) == limit


@pytest.mark.parametrize(
    "task_args",
    [API_JOB_ARGS, ["task=classify", "task.path=labels.csv", "asr=given", "model=gpt", "language.spacy_model=null"]],
    ids=["qa", "classify"],
)
def test_each_prompt_names_its_level_cleaner_and_instance(endow, api, working_directory, task_args):
    (working_directory / "labels.csv").write_text("text,label,asr:alder\nblue sky,a,blew sky\nred sun,b,red sun\n")
    endow("run", *task_args)
    (run,) = get_runs()
    fields = ("level", "cleaner", "conversation", "instance")
    prefixes = [row["text"] for row in read_artifact_rows(run, "prompt_starts.jsonl")]
    prompts = {
        tuple(origin[field] for field in fields): prefixes[row["start"]] + row["rest"]
        for row in read_artifact_rows(run, "prompts_and_replies.jsonl")
        for origin in (row, *row["shared_with"])
    }
    assert set(prompts) == {tuple(row[field] for field in fields) for row in read_artifact_rows(run, "scores.jsonl")}
    for row in read_artifact_rows(run, "transcripts.jsonl"):
        key_prefix = row["level"], "none", row["conversation"]
        assert all(row["text"] in prompt for key, prompt in prompts.items() if key[:3] == key_prefix)
