"""Validation of a sweep before any job starts."""

import pytest
from support import API_JOB_ARGS, get_runs

from endow_exp.core.errors import EndowError
from endow_exp.inference.api_client import APIEndpoint


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("cleaner=noun", "unknown option cleaner=noun; did you mean nouns?"),
        ("--config-name nope", "config nope.yaml not found"),
        ("--config-dir nowhere", "--config-dir is nowhere"),
        ("noise.snr=5", "unknown setting noise.snr"),
        ("+asr.beams=5", "asr.beams"),
        ("cleaner=nouns,ents", "add -m"),
        ("noise.snrs=loud", "noise.snrs: input should be a valid list"),
        ("task.limit=0", "make it 1 or more"),
        ("task=qmsum task.path=nowhere", "there is no file nowhere"),
        ("noise.background=nowhere", "noise.background: nowhere does not exist"),
        ("model.name=no/such/model", "neither a directory nor a Hugging Face id"),
        ("model=gpt", "set OPENAI_API_KEY"),
        ("model=server", "set model.name"),
        ("metric=rouge", "metric=rouge does not fit task=sample"),
        ("cleaner=glossary", "cleaner.path is not set"),
        ("asr=given", "needs columns named asr:NAME"),
        ("language=de tts=recorded", "needs an audio column"),
        ("-m cleaner=nouns,glossary", "cleaner.path is not set"),
        ("launcher=slurm", "SQLite is not safe between machines"),
    ],
)
def test_invalid_arguments_give_one_error_line_before_any_job(endow, working_directory, overrides, message):
    result = endow("run", *overrides.split(), fails=message)
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert not (working_directory / "multirun").exists()


def test_all_errors_of_all_jobs_are_reported_once(endow, working_directory):
    arguments = ["-m", *API_JOB_ARGS, "cleaner=noun,glossary,none", "seed=1,2", "task.limt=3", "task.sede=1"]
    arguments += ["clips_per_level=-1", "launcher=slurm", "+workers._target_=absent.Workers"]
    errors = endow("run", *arguments, fails="").err.splitlines()
    expected = [
        "unknown setting task.limt",
        "unknown setting task.sede",
        "unknown option cleaner=noun",
        "cleaner.path is not set",
        "clips_per_level",
        "set OPENAI_API_KEY",
        "absent.Workers",
        "SQLite is not safe between machines",
    ]
    assert [sum(fragment in line for line in errors) for fragment in expected] == [1] * len(expected)
    assert len(errors) == len(expected)
    assert not (working_directory / "multirun").exists()


def test_data_and_component_errors_of_one_job_are_reported_together(endow):
    arguments = ["task=qmsum", "task.path=nowhere", "asr=given", "model.name=no/such/model", "cleaner=nouns"]
    errors = endow("plan", *arguments, "language.spacy_model=null", fails="there is no file nowhere").err
    assert "neither a directory nor a Hugging Face id" in errors
    assert "cleaner=nouns needs word types" in errors


def test_each_component_for_another_language_is_reported(endow):
    errors = endow("plan", "language.code=pl", "language.spacy_model=null", fails="the asr is for en").err
    assert "language.code is pl, but the tts is for en" in errors


def test_the_task_checks_the_model_before_any_compute(endow, api, monkeypatch):
    def reject_model(self, model):
        raise EndowError("the prompt exceeds the context")

    target = "endow_exp.task.question_answering.QuestionAnsweringTask.check_model"
    monkeypatch.setattr(target, reject_model)
    endow("run", *API_JOB_ARGS, fails="the prompt exceeds the context")
    assert not api.requests


def test_only_a_sweep_with_pending_calls_needs_access(endow, api, monkeypatch):
    def reject_access(self):
        raise EndowError("the model is retired")

    endow("run", *API_JOB_ARGS, "cache.dir=cache")
    request_count = len(api.requests)
    monkeypatch.setattr(APIEndpoint, "check_access", reject_access)
    assert "All from the cache" in endow("run", *API_JOB_ARGS, "cache.dir=cache").out
    endow("run", "-m", *API_JOB_ARGS, "cache.dir=cache,empty", fails="the model is retired")
    assert len(api.requests) == request_count
    assert len(get_runs()) == 2


def test_submitit_launcher_rejects_cloudpickle_2(endow, api, monkeypatch):
    monkeypatch.setattr("endow_exp.sweep.validation.version", lambda name: "2.2.1")
    endow("run", *API_JOB_ARGS, "launcher=slurm_local", fails="needs cloudpickle 3")
