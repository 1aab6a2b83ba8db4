import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.api import TokenRateLimit, make_error_response

from endow_exp.core.generation import Completion, Prompt
from endow_exp.inference.rate_limit import get_rate_limiter, get_refill_delay, parse_retry_after
from endow_exp.model.openai_chat import OpenAIChat

PROMPT = Prompt("", "Is it raining?", 5)


@pytest.mark.parametrize("header_names", [("retry-after",), ("retry-after", "x-ratelimit")])
def test_all_prompts_finish_under_a_token_limit_without_retries(api, header_names):
    api.fault = TokenRateLimit(200_000, minute=0.4, header_names=header_names)
    model = OpenAIChat(name="served", context=128_000, retries=0)
    results = list(model.reply([Prompt("", "abc " * 13_000, 5)] * 128))
    assert [type(result) for result in results] == [Completion] * 128


def test_a_rejection_pauses_other_clients_of_the_same_model(api):
    arrival_times = []

    def reject_first_request(prompt, count):
        arrival_times.append(time.monotonic())
        return make_error_response(429, retry_after_ms=500) if count == 1 else None

    api.fault = reject_first_request
    model, judge = (OpenAIChat(name="served", context=4096) for _ in range(2))
    with ThreadPoolExecutor() as pool:
        pool.submit(list, model.reply([PROMPT]))
        limiter = get_rate_limiter(api.url, "served")
        while not (limiter._generation or len(arrival_times) > 1):
            time.sleep(0.01)
        list(judge.reply([PROMPT]))
    assert len(arrival_times) == 3
    assert min(arrival_times[1:]) >= arrival_times[0] + 0.5


def test_a_limit_that_never_admits_a_request_stops_the_batch(api):
    api.fault = lambda prompt, count: make_error_response(429, retry_after_ms=50)
    failures = list(OpenAIChat(name="served", context=4096, timeout=0.5, retries=1).reply([PROMPT] * 40))
    assert any(failure.fatal and "admits no request" in failure.cause for failure in failures)


def test_retry_after_formats():
    assert parse_retry_after({"retry-after": "7"}) == 7
    assert parse_retry_after({"retry-after": "1", "retry-after-ms": "250"}) == 0.25
    assert parse_retry_after({"retry-after": formatdate(0, usegmt=True)}) == 0
    assert parse_retry_after({"retry-after": "nan"}) is None


def test_refill_delay_is_proportional_to_the_deficit():
    values = {"limit": "1000", "remaining": "100", "reset": "1m30s"}
    headers = {f"x-ratelimit-{name}-tokens": value for name, value in values.items()}
    assert [get_refill_delay(headers, "tokens", required) for required in (100, 400, 5000)] == [0, 30, 90]


@given(st.lists(st.text() | st.floats().map(str), min_size=4, max_size=4))
def test_any_header_value_gives_a_non_negative_delay(values):
    names = ["retry-after", *(f"x-ratelimit-{name}-tokens" for name in ("limit", "remaining", "reset"))]
    headers = dict(zip(names, values, strict=True))
    assert (parse_retry_after(headers) or 0) >= 0
    assert get_refill_delay(headers, "tokens", 10) >= 0
