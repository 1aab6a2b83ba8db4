"""An adaptive rate limiter, shared by all requests of one process to one server and model."""

import contextlib
import math
import random
import re
import threading
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime

_MAX_BACKOFF_SECONDS = 30.0
_POLL_SECONDS = 0.1
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DURATION_COMPONENT = re.compile(r"(\d+(?:\.\d+)?)(ms|s|m|h)")


class RateLimiter:
    """Pauses all requests as the response headers direct, and adapts the concurrency limit (AIMD).

    Requests that start between two rejections form a generation, so a burst of 429 responses counts as one rejection.
    """

    def __init__(self) -> None:
        self.stalled_rejection_count = 0
        """Rejections since the last success, apart from those within `stall_timeout` of the first."""
        self._condition = threading.Condition()
        self._concurrency_limit = math.inf
        self._active_count = 0
        self._resume_time = 0.0
        self._generation = 0
        self._rejection_count = 0
        self._first_rejection_time = 0.0

    @contextlib.contextmanager
    def acquire_slot(self, cancelled: threading.Event) -> Iterator[int]:
        """Block until a request may start or `cancelled` is set, and yield the request's generation."""
        with self._condition:
            while not cancelled.is_set():
                pause = self._resume_time - time.monotonic()
                if pause <= 0 and self._active_count + 1 <= self._concurrency_limit:
                    break
                self._condition.wait(min(pause, _POLL_SECONDS) if pause > 0 else _POLL_SECONDS)
            self._active_count += 1
            generation = self._generation
        try:
            yield generation
        finally:
            with self._condition:
                self._active_count -= 1
                self._condition.notify_all()

    def record_success(self, headers: Mapping[str, str], token_count: int) -> None:
        """Pause if the remaining quota does not cover another request of `token_count` tokens."""
        delay = max(get_refill_delay(headers, "tokens", token_count), get_refill_delay(headers, "requests", 1))
        with self._condition:
            self._rejection_count = self.stalled_rejection_count = 0
            self._concurrency_limit += 1 / self._concurrency_limit
            self._resume_time = max(self._resume_time, time.monotonic() + min(delay, _MAX_BACKOFF_SECONDS))

    def record_rejection(self, generation: int, retry_after: float | None, stall_timeout: float) -> None:
        with self._condition:
            now = time.monotonic()
            if generation == self._generation:
                self._generation += 1
                self._concurrency_limit = max(1.0, min(self._concurrency_limit, self._active_count) / 2)
                if not self._rejection_count:
                    self._first_rejection_time = now
                self._rejection_count += 1
                # Other processes may be using the quota, so rejections within `stall_timeout` consume no retry.
                if retry_after == 0 or now - self._first_rejection_time >= stall_timeout:
                    self.stalled_rejection_count += 1
            delay = get_backoff_delay(self._rejection_count) if retry_after is None else retry_after
            self._resume_time = max(self._resume_time, now + delay)


_limiters: dict[tuple[str, str], RateLimiter] = {}


def get_rate_limiter(server_url: str, model_name: str) -> RateLimiter:
    return _limiters.setdefault((server_url, model_name), RateLimiter())


def get_backoff_delay(failure_count: int) -> float:
    """Exponential backoff with jitter, in seconds."""
    return min(0.25 * 2.0 ** min(failure_count, 16), _MAX_BACKOFF_SECONDS) * random.uniform(0.5, 1)


def parse_retry_after(headers: Mapping[str, str]) -> float | None:
    """Return seconds, from `retry-after-ms` or from `Retry-After` (seconds or an HTTP date)."""
    if (milliseconds := _parse_number(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    header = headers.get("retry-after", "")
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return _parse_number(header)


def get_refill_delay(headers: Mapping[str, str], resource: str, required: int) -> float:
    """Return the seconds until `required` units of `resource` are available, assuming a linear refill."""
    limit = _parse_number(headers.get(f"x-ratelimit-limit-{resource}", ""))
    remaining = _parse_number(headers.get(f"x-ratelimit-remaining-{resource}", ""))
    if limit is None or remaining is None or remaining >= min(required, limit):
        return 0.0
    reset_seconds = _parse_duration(headers.get(f"x-ratelimit-reset-{resource}", ""))
    return reset_seconds * (min(required, limit) - remaining) / (limit - remaining)


def _parse_duration(text: str) -> float:
    """Return seconds, from a number or a duration such as `6m0s` or `20ms`."""
    components = _DURATION_COMPONENT.findall(text)
    return _parse_number(text) or sum(float(amount) * _SECONDS_PER_UNIT[unit] for amount, unit in components)


def _parse_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
