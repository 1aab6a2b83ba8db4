"""User-facing errors."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

logger = logging.getLogger(__name__)


class EndowError(Exception):
    """An error that the user can correct. The message is one line: the cause, then the remedy."""


class MultipleErrors(EndowError):
    """Independent errors, with one message in each of `args` and on each line."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class ErrorCollector:
    """Accumulates distinct error messages in order, so that validation can continue after a failure."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def add_messages(self, messages: Iterable[str]) -> None:
        self.messages = list(dict.fromkeys([*self.messages, *messages]))

    @contextmanager
    def capture_errors(self) -> Iterator[None]:
        try:
            yield
        except (EndowError, OSError) as error:
            logger.debug("Captured %s", type(error).__name__, exc_info=error)
            self.add_messages(get_messages(error))

    def raise_errors(self) -> None:
        if self.messages:
            raise MultipleErrors(*self.messages)


def get_messages(error: BaseException) -> list[str]:
    return list(error.args) if isinstance(error, MultipleErrors) else [str(error)]


def format_error(error: BaseException) -> str:
    """Return the message of `error` on one line, or its type name if it has no message."""
    return " ".join(str(error).split()) or type(error).__name__


class Failure(NamedTuple):
    """Replaces the result of a call that failed. It is neither cached nor scored."""

    cause: str
    """The error message."""
    fatal: bool = False
    """Whether other calls would fail in the same way, so that the stage should stop."""
