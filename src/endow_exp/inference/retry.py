"""Sends API requests through a rate limiter, and retries transient failures."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tenacity

from endow_exp.core.errors import Failure
from endow_exp.inference.api_errors import BilledFailure
from endow_exp.inference.rate_limit import RateLimiter, get_backoff_delay, parse_retry_after

logger = logging.getLogger(__name__)

_MAX_RETRY_AFTER_SECONDS = 600.0


class Response[Result](NamedTuple):
    result: Result | Failure
    headers: Mapping[str, str]
    token_count: int = 0
    """An estimate of what the request consumed of a token rate limit."""


@dataclass
class RequestRunner[Item, Result]:
    """Runs the requests of one batch, from any number of threads. A fatal failure cancels the remaining ones."""

    send_request: Callable[[Item], Response[Result]]
    classify_error: Callable[[Any], Failure]
    limiter: RateLimiter
    retries: int
    stall_timeout: float
    authorize_retry: Callable[[Item], bool] | None = None
    """Called before a `BilledFailure` is retried; False prevents the retry."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    _cancellation: Failure = field(default=Failure("the batch was cancelled"))

    def run_request(self, item: Item) -> Result | Failure:
        def should_stop(state: tenacity.RetryCallState) -> bool:
            if state.attempt_number > self.retries:
                return True
            if self.authorize_retry and isinstance(_get_response(state).result, BilledFailure):
                return not self.authorize_retry(item)
            return False

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(self._is_retryable),
            stop=should_stop,
            wait=_get_retry_delay,
            sleep=tenacity.sleep_using_event(self.cancelled),
            before_sleep=_log_retry,
            retry_error_callback=_get_response,
        )
        return retrying(self._send_until_admitted, item).result

    def _is_retryable(self, response: Response[Result]) -> bool:
        return isinstance(response.result, Failure) and not self.cancelled.is_set()

    def _send_until_admitted(self, item: Item) -> Response[Result]:
        """One attempt. A 429 response returns the request to the limiter's queue and consumes no retry."""
        while True:
            with self.limiter.acquire_slot(self.cancelled) as generation:
                if self.cancelled.is_set():
                    return Response(self._cancellation, {})
                response = self._send_once(item, generation)
                if response is None:
                    continue
                if not isinstance(response.result, Failure):
                    self.limiter.record_success(response.headers, response.token_count)
                elif response.result.fatal:
                    self._cancellation = Failure(*response.result)
                    self.cancelled.set()
                return response

    def _send_once(self, item: Item, generation: int) -> Response[Result] | None:
        """None if the request was rate limited and should be sent again."""
        import openai

        try:
            return self.send_request(item)
        except openai.RateLimitError as error:
            failure = self.classify_error(error)
            if failure.fatal:
                return Response(failure, {})
            retry_after = parse_retry_after(error.response.headers)
            if retry_after is not None and retry_after > _MAX_RETRY_AFTER_SECONDS:
                cause = f"the rate limit resets in {retry_after / 60:.0f} minutes ({failure.cause})"
            else:
                self.limiter.record_rejection(generation, retry_after, self.stall_timeout)
                if self.limiter.stalled_rejection_count <= self.retries:
                    logger.debug("rate limited, with retry_after=%s", retry_after)
                    return None
                cause = f"the rate limit admits no request ({failure.cause})"
            return Response(Failure(f"{cause}; run the same command later to make the missing calls", fatal=True), {})
        except openai.APIStatusError as error:
            return Response(self.classify_error(error), error.response.headers)
        except openai.APIError as error:
            return Response(self.classify_error(error), {})


def _get_response(state: tenacity.RetryCallState) -> Any:
    return state.outcome and state.outcome.result()


def _log_retry(state: tenacity.RetryCallState) -> None:
    cause = _get_response(state).result.cause
    logger.debug("attempt %d failed (%s); retrying in %.1f s", state.attempt_number, cause, state.upcoming_sleep)


def _get_retry_delay(state: tenacity.RetryCallState) -> float:
    retry_after = parse_retry_after(_get_response(state).headers)
    if retry_after is None:
        return get_backoff_delay(state.attempt_number)
    return min(retry_after, _MAX_RETRY_AFTER_SECONDS)
