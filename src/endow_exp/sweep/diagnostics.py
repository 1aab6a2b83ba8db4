"""Error messages, tracebacks and debug logs on stderr, all with their secrets redacted."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from endow_exp.core.errors import get_messages
from endow_exp.core.redaction import redact_secrets
from endow_exp.sweep.console import print_error

logger = logging.getLogger(__name__)

_PACKAGE_LOGGER = logging.getLogger("endow_exp")
_WARNING_FORMAT = "warning: %(message)s"
_DEBUG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact_secrets(super().format(record))


@contextmanager
def configure_logging(debug: bool) -> Iterator[None]:
    """Write the warnings of `endow_exp`, or with `debug` all of its logs, to stderr. Reentrant."""
    if is_debug_enabled():
        yield
        return
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(_DEBUG_FORMAT if debug else _WARNING_FORMAT))
    handler.setLevel(logging.DEBUG if debug else logging.WARNING)
    previous_state = _PACKAGE_LOGGER.handlers, _PACKAGE_LOGGER.level, _PACKAGE_LOGGER.propagate
    other_handlers = [other for other in _PACKAGE_LOGGER.handlers if not _is_redacting(other)]
    _PACKAGE_LOGGER.handlers = [*other_handlers, handler]
    _PACKAGE_LOGGER.setLevel(handler.level)
    _PACKAGE_LOGGER.propagate = False  # a handler that a library adds to the root logger does not redact
    try:
        yield
    finally:
        _PACKAGE_LOGGER.handlers, previous_level, _PACKAGE_LOGGER.propagate = previous_state
        _PACKAGE_LOGGER.setLevel(previous_level)


def is_debug_enabled() -> bool:
    return any(_is_redacting(handler) and handler.level == logging.DEBUG for handler in _PACKAGE_LOGGER.handlers)


def _is_redacting(handler: logging.Handler) -> bool:
    return isinstance(handler.formatter, _RedactingFormatter)


def log_traceback(error: BaseException) -> None:
    """Log the traceback of `error` and of its chained causes at debug level."""
    logger.debug("%s", _format_traceback(error))


def report_expected_error(error: BaseException) -> None:
    """Print one line for each message of an error that the user can fix. The traceback is a debug log."""
    log_traceback(error)
    for message in get_messages(error):
        print_error(message)


def report_unexpected_error(error: BaseException) -> None:
    """Print the traceback of a bug in endow or in a plug-in."""
    print_error(_format_traceback(error))


def _format_traceback(error: BaseException) -> str:
    return redact_secrets("".join(traceback.format_exception(error)).rstrip())
