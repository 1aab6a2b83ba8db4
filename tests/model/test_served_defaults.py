"""The default models, checked against the installed OpenAI SDK."""

import inspect
from typing import get_args

import numpy as np
import pytest
from openai.types import audio_model
from openai.types.shared import chat_model

from endow_exp.asr.api import TranscriptionAPI
from endow_exp.asr.base import Transcription
from endow_exp.cli.arguments import create_job_parser
from endow_exp.config.component_loader import load_component
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.core.audio import Audio
from endow_exp.core.generation import Prompt


def compose_config(*overrides):
    composer = HydraComposer(create_job_parser("run").parse_args(overrides))
    return composer.compose_config(composer.expand_jobs()[0])[0]


@pytest.mark.parametrize(
    ("override", "group"),
    [("model=gpt", "model"), ("model=azure", "model"), ("metric=pairwise", "judge"), ("asr=api", "asr")],
)
def test_the_sdk_lists_no_shutdown_for_a_default_model(override, group):
    config = compose_config(override)
    name = config[group]["name"]
    module, names = (audio_model, audio_model.AudioModel) if group == "asr" else (chat_model, chat_model.ChatModel)
    deprecation_notice = inspect.getsource(module).partition("Deprecated values")[2]
    assert "shutdown date" in deprecation_notice, "the SDK's deprecation notice has moved"
    assert name in get_args(names)
    assert f'"{name}"' not in deprecation_notice
    assert group == "asr" or name in config["prices"]


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("gpt", {"temperature": 0, "max_completion_tokens": 5, "reasoning_effort": "none"}),
        ("gpt4o_mini", {"temperature": 0, "max_tokens": 5}),
    ],
)
def test_each_model_receives_the_fields_that_it_accepts(api, option, expected):
    model = load_component("model", compose_config(f"model={option}", f"model.base_url={api.url}")["model"])
    list(model.reply([Prompt("", "Is it raining?", 5)]))
    common_fields = ("path", "headers", "prompt", "model", "messages")
    assert {name: value for name, value in api.requests[0].items() if name not in common_fields} == expected


@pytest.mark.parametrize(("name", "field"), [("gpt-transcribe", "languages[]"), ("whisper-1", "language")])
def test_transcription_sends_the_language_field_and_retries_a_truncated_body(api, name, field):
    api.fault = lambda prompt, count: (200, b'{"text": "hal' if count == 1 else {"text": "hallo"}, {})
    silence = Audio(np.zeros(160, np.float32), 16000)
    assert list(TranscriptionAPI(name=name, language="de").transcribe([silence])) == [Transcription("hallo")]
    assert f'name="{field}"\r\n\r\nde' in api.requests[0]["prompt"]
    assert api.requests[0]["prompt"].count('name="language') == 1
