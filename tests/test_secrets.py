import json
from pathlib import Path

import pytest
from support import PRECOMPUTED_TRANSCRIPT_ARGS, get_artifact_path, get_runs

from endow_exp.core import redaction
from endow_exp.core.errors import EndowError
from endow_exp.core.redaction import expand_secrets, redact_config, redact_secrets, reject_inline_secrets

SECRET = "planted-7c1e90ab"
PLACEHOLDER = "${oc.env:GATEWAY}"
CONFIG_TEMPLATES = [
    '{"model": {"base_url": "http://127.0.0.1/v1?version=2&key=VALUE"}}',
    '{"model": {"base_url": "http://user:VALUE@127.0.0.1/v1"}}',
    '{"model": {"extra": {"x-api-key": "VALUE"}}}',
    '{"model": {"extra": {"headers": {"Authorization": "Bearer VALUE"}}}}',
    '{"model": {"extra": {"fallbacks": [{"apiKey": "VALUE"}]}}}',
    '{"asr": {"headers": ["Ocp-Apim-Subscription-Key: VALUE"]}}',
    '{"asr": {"headers": [["X-Auth-Token", "VALUE"]]}}',
    '{"asr": {"headers": [{"name": "api-key", "value": "VALUE"}]}}',
    '{"asr": {"api_keys": ["VALUE"]}}',
    '{"tts": {"args": ["--verbose", "--api-key", "VALUE"]}}',
    '{"cleaner": {"vendor_token": "VALUE"}}',
    '{"cleaner": {"client": {"api_key": "VALUE"}}}',
    '{"cleaner": {"mirrors": ["https://127.0.0.1/clean?access_token=VALUE"]}}',
    '{"hydra": {"launcher": {"setup": ["export OPENAI_API_KEY=VALUE"]}}}',
]


@pytest.fixture(autouse=True)
def isolated_registry(monkeypatch):
    monkeypatch.setattr(redaction, "_referenced_variables", set())


def find_files_containing(text):
    return [path for path in Path().rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize("template", CONFIG_TEMPLATES)
def test_literal_secret_is_rejected(template):
    with pytest.raises(EndowError, match="holds a secret") as error:
        reject_inline_secrets(json.loads(template.replace("VALUE", SECRET)))
    assert SECRET not in str(error.value)


@pytest.mark.parametrize("secret", [SECRET, "abc12"])
@pytest.mark.parametrize("template", CONFIG_TEMPLATES)
def test_secret_from_environment_is_stored_as_placeholder(monkeypatch, template, secret):
    monkeypatch.setenv("GATEWAY", secret)
    unresolved, resolved = (json.loads(template.replace("VALUE", value)) for value in (PLACEHOLDER, secret))
    reject_inline_secrets(unresolved)
    assert redact_config(resolved) == unresolved
    assert expand_secrets(unresolved) == resolved


def test_secret_as_interpolation_default_is_rejected():
    with pytest.raises(EndowError, match=r"asr\.api_key holds a secret"):
        reject_inline_secrets({"asr": {"api_key": f"${{oc.env:GATEWAY,{SECRET}}}"}})


def test_secret_in_url_from_environment_is_redacted(monkeypatch):
    url = f"http://127.0.0.1/v1?key={SECRET}"
    monkeypatch.setenv("SERVER", url)
    assert redact_config({"model": {"base_url": url}}) == {"model": {"base_url": "http://127.0.0.1/v1?key=REDACTED"}}
    assert SECRET not in redact_secrets(f"{url} answered: {SECRET} is invalid")


def test_user_text_is_neither_rejected_nor_rewritten(monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "billing_dispute")
    config = {
        "task": {
            "path": "billing_dispute/calls.csv",
            "labels": {"reset_password": "reset", "api_key": "a lost key", "dispute": "billing_dispute"},
            "columns": {"label": "key"},
            "prompt": "Is it billing_dispute? See https://user:name@example.org/?key=1\n{text}",
        },
        "cleaner": {"spellings": {"key": "quay", "password": "passcode"}, "examples": [["token", "a token"]]},
        "model": {"eos_token": "</s>", "api_key_env": "MY_KEY", "extra": {"prompt_cache_key": "study"}},
    }
    reject_inline_secrets(config)
    assert redact_config(config) == config


def test_no_written_file_holds_a_secret(endow, api, monkeypatch):
    monkeypatch.setenv("GATEWAY", SECRET)
    arguments = ["run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "cache.dir=cache"]
    endow(*arguments, f"model.base_url='{api.url}?key={SECRET}'", fails="holds a secret")
    endow(*arguments, f"+model.extra={{x-api-key: {SECRET}}}", fails="holds a secret")
    endow(*arguments, f"+hydra.job.env_set.VENDOR_API_KEY={SECRET}", fails="holds a secret")
    url = f"model.base_url='{api.url}?key={PLACEHOLDER}'"
    result = endow(*arguments, url, f"+model.extra.x-api-key='{PLACEHOLDER}','Bearer {PLACEHOLDER}'")
    assert SECRET not in result.out + result.err
    assert find_files_containing(SECRET) == []
    assert find_files_containing(PLACEHOLDER)


def test_label_equal_to_password_is_recorded_unchanged(endow, api, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "reset_password")
    Path("rows.csv").write_text("text,label,asr:a\nI forgot it,reset_password,I got it\nPay now,billing,Play now\n")
    labels = "+task.labels={reset_password: forgotten password}"
    endow("run", "task=classify", "task.path=rows.csv", "asr=given", "model=gpt", labels)
    assert "PGPASSWORD" not in get_artifact_path(get_runs()[0], "record.json").read_text()
