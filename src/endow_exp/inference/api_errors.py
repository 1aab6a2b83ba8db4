"""Classifies the errors of an OpenAI-compatible API by HTTP status, error code and parameter."""

from typing import TYPE_CHECKING

from endow_exp.core.errors import Failure

if TYPE_CHECKING:
    from openai import APIError

UNKNOWN_MODEL_REMEDY = (
    "correct the model's name or the server's address; if the model is retired, only its cached results can be "
    "rerun: select a served one, such as the default of model=gpt or asr=api"
)

_BILLING_CODES = ("insufficient_quota", "credit_balance_exhausted", "billing_not_active", "billing_hard_limit_reached")
_CONTEXT_REMEDY = "set model.context to what the server allows"
_REASONING_REMEDY = (
    "for a reasoning model, set model.temperature=null model.limit_field=max_completion_tokens "
    "model.reasoning_tokens=2000"
)
_REMEDY_BY_CODE = {
    "model_not_found": UNKNOWN_MODEL_REMEDY,
    "context_length_exceeded": _CONTEXT_REMEDY,
    "exceed_context_size_error": _CONTEXT_REMEDY,
}
_REMEDY_BY_PARAMETER = {
    "context": _CONTEXT_REMEDY,
    "reasoning_effort": "set model.reasoning_effort to a value that the model supports, or to null",
    "temperature": _REASONING_REMEDY,
    "max_tokens": _REASONING_REMEDY,
    "max_completion_tokens": "set model.limit_field=max_tokens",
    "seed": "set model.seed=null",
}


class BilledFailure(Failure):
    """A failed request that the server may have processed and charged for."""


def _get_error_codes(error: APIError) -> list[str]:
    """Servers put the machine-readable cause in either `code` or `type`."""
    return [str(code) for code in (error.code, error.type) if code]


def classify_error(error: APIError, message: str, server_url: str, key_variable: str | None) -> Failure:
    """`message` is the redacted text of `error`. A failure that is not fatal can be retried."""
    from openai import APIStatusError

    status = error.status_code if isinstance(error, APIStatusError) else None
    codes = _get_error_codes(error)
    billing_codes = [code for code in codes if code in _BILLING_CODES or code.endswith("_spend_limit_exceeded")]
    if billing_codes or status == 402:
        reason = billing_codes[0] if billing_codes else status
        cause = f"the account behind {key_variable} is out of quota ({reason}); add credit or raise its spend limit"
        return Failure(cause, fatal=True)
    if status is None or status == 504:
        return BilledFailure(f"{server_url}: {message}")
    if status in (408, 409, 429) or status >= 500:
        return Failure(f"{server_url}: {message}")
    if status in (401, 403) and "model_not_found" not in codes:
        return Failure(f"{server_url} refused the key ({status}); check {key_variable}", fatal=True)
    remedy = UNKNOWN_MODEL_REMEDY if status in (404, 410) else _get_remedy(error, message)
    return Failure(f"the request to {server_url} was refused ({message}); {remedy}", fatal=True)


def _get_remedy(error: APIError, message: str) -> str:
    for code in _get_error_codes(error):
        if code in _REMEDY_BY_CODE:
            return _REMEDY_BY_CODE[code]
    if error.param and error.param in _REMEDY_BY_PARAMETER:
        return _REMEDY_BY_PARAMETER[error.param]
    # vLLM and Ollama send no error code. The text selects only the remedy, never whether to retry.
    remedies = (remedy for parameter, remedy in _REMEDY_BY_PARAMETER.items() if parameter in message)
    return next(remedies, "correct the model's settings")
