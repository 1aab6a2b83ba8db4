import time

import pytest
from support.api import make_completion_response, make_error_response

from endow_exp.core.errors import EndowError, Failure
from endow_exp.core.generation import Prompt
from endow_exp.model.openai_chat import OpenAIChat

PROMPT = Prompt("", "Say something about the weather today.", 5)


def request_completion(prompt=PROMPT, **settings):
    (result,) = OpenAIChat(name="served", context=4096, **settings).reply([prompt])
    return result


@pytest.mark.parametrize(
    "fault",
    [make_error_response(429, Retry_After=0), make_error_response(500), make_error_response(503, Retry_After=0)],
)
def test_transient_errors_are_retried(api, fault):
    api.fault = lambda prompt, count: fault if count == 1 else None
    assert request_completion().status == "ok"
    assert len(api.requests) == 2


def test_a_timeout_is_retried(api):
    api.fault = lambda prompt, count: time.sleep(3) if count == 1 else None
    assert request_completion(timeout=1).status == "ok"


@pytest.mark.parametrize(
    "fault",
    [
        make_completion_response("half an ans", finish="error"),
        (200, b'{"choices": [{"message": {"cont', {}),
        (200, b"<html>Bad gateway</html>", {"Content-Type": "text/html"}),
        (200, {"error": {"message": "upstream failed"}}, {}),
        (200, {"choices": [{"finish_reason": "stop"}]}, {}),
        make_error_response(503, Retry_After=0),
        make_error_response(429, Retry_After=0),
    ],
)
def test_a_failed_response_is_retried_a_bounded_number_of_times(api, fault):
    api.fault = lambda prompt, count: fault
    assert isinstance(request_completion(retries=1), Failure)
    assert len(api.requests) == 2


def test_only_text_parts_form_the_completion(api):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Rain?"}]}
    content = [
        thinking,
        {"type": "reasoning", "text": "Snow?"},
        *({"type": "text", "text": text} for text in ("Sun", "ny")),
    ]
    api.fault = lambda prompt, count: make_completion_response(content)
    assert request_completion()[:2] == ("Sunny", "ok")


def test_a_length_stop_with_text_is_truncated(api):
    api.fault = lambda prompt, count: make_completion_response("<think>The weather", finish="length")
    assert request_completion()[:2] == ("<think>The weather", "truncated")


def test_choices_become_a_response_schema(api):
    api.fault = lambda prompt, count: make_completion_response('{"answer": "light rain"}')
    assert request_completion(PROMPT._replace(choices=("sun", "light rain"))).text == "light rain"
    (request,) = api.requests
    assert request["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"] == ["sun", "light rain"]
    assert request["max_tokens"] >= len('{"answer": "light rain"}')


@pytest.mark.parametrize(
    ("rejection", "request_count"), [(make_error_response(400), 4), (make_error_response(422), 4), (None, 3)]
)
def test_a_server_without_schema_support_returns_free_text(api, rejection, request_count):
    def create_response(prompt, count):
        if rejection and "response_format" in api.requests[-1]:
            return rejection
        return make_completion_response("It is sun.")

    api.fault = create_response
    completions = OpenAIChat(name="served", context=4096, concurrency=1).reply([PROMPT._replace(choices=("sun",))] * 3)
    assert [completion.text for completion in completions] == ["It is sun."] * 3
    assert len(api.requests) == request_count


def test_a_query_key_is_sent_and_never_reported(api):
    model = OpenAIChat(name="served", context=4096, base_url=f"{api.url}/?key=se+cret%2F42")
    api.fault = lambda prompt, count: make_error_response(400, f"bad key se+cret/42 in {api.requests[0]['path']}")
    (failure,) = model.reply([PROMPT])
    assert api.requests[0]["path"] == "/v1/chat/completions?key=se%2Bcret%2F42"
    assert "cret" not in failure.cause
    assert model.get_cache_identity() == OpenAIChat(name="served", context=4096, base_url=api.url).get_cache_identity()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (make_error_response(429, code="insufficient_quota"), "out of quota"),
        (make_error_response(429, code="credit_balance_exhausted"), "out of quota"),
        (make_error_response(429, code="project_spend_limit_exceeded"), "out of quota"),
        (make_error_response(429, code="billing_not_active"), "out of quota"),
        (make_error_response(402), "out of quota"),
        (make_error_response(429, Retry_After=7200), "resets in 120 minutes"),
        (make_error_response(404, "it has been deprecated", "model_not_found"), "if the model is retired"),
        (make_error_response(401), "refused the key"),
        (make_error_response(404, "no such model", "model_not_found"), "correct the model's name"),
        (make_error_response(400, "Unsupported value: 'temperature'"), "model.temperature=null"),
        (make_error_response(400, "too long", "context_length_exceeded"), "model.context"),
    ],
)
def test_fatal_errors_are_not_retried(api, fault, cause):
    api.fault = lambda prompt, count: fault
    failures = list(OpenAIChat(name="served", context=4096, concurrency=1).reply([PROMPT] * 20))
    assert all(failure.fatal and cause in failure.cause for failure in failures)
    assert len(api.requests) == 1


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (make_error_response(400, code="content_filter"), "filtered"),
        (make_completion_response(None, finish="content_filter"), "filtered"),
        (make_completion_response("half a sen", finish="content_filter"), "filtered"),
        (make_completion_response(None, finish="length"), "no_content"),
    ],
)
def test_a_filtered_or_empty_completion_has_a_status_and_no_text(api, response, status):
    api.fault = lambda prompt, count: response
    assert request_completion()[:2] == ("", status)


def test_a_reasoning_model_gets_neither_temperature_nor_max_tokens(api):
    request_completion(
        temperature=None, limit_field="max_completion_tokens", reasoning_tokens=100, extra={"reasoning_effort": "low"}
    )
    (request,) = api.requests
    assert not {"temperature", "max_tokens"} & set(request)
    assert (request["max_completion_tokens"], request["reasoning_effort"]) == (105, "low")


def test_a_server_that_truncates_the_prompt_is_detected(api):
    api.fault = lambda prompt, count: make_completion_response("fine", prompt_tokens=2048)
    failure = request_completion(Prompt("", "word " * 3500, 5))
    assert failure.fatal
    assert "model.context" in failure.cause


def test_azure_addresses_the_deployment(api, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key-123")
    request_completion(
        base_url=api.url.removesuffix("/v1"), api_key_env="AZURE_OPENAI_API_KEY", api_version="2024-10-21"
    )
    (request,) = api.requests
    assert request["path"] == "/openai/deployments/served/chat/completions?api-version=2024-10-21"
    assert request["headers"]["api-key"] == "azure-key-123"


def test_a_missing_key_is_named_before_any_request():
    with pytest.raises(EndowError, match="set OPENAI_API_KEY"):
        OpenAIChat(name="gpt-4o-mini", context=4096).check_access()
