"""The address, credentials and client of an OpenAI-compatible API."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import quote, quote_plus, unquote, urlsplit

from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError, Failure, format_error
from endow_exp.core.redaction import redact_secrets
from endow_exp.inference.api_errors import UNKNOWN_MODEL_REMEDY, classify_error
from endow_exp.inference.rate_limit import get_rate_limiter
from endow_exp.inference.retry import RequestRunner, Response

if TYPE_CHECKING:
    from openai import APIError

logger = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"
_MIN_SECRET_LENGTH = 4


@dataclass(kw_only=True)
class APIEndpoint(Component):
    name: str
    base_url: str | None = None
    base_url_env: str | None = "OPENAI_BASE_URL"
    api_key_env: str | None = "OPENAI_API_KEY"
    """The environment variable that holds the API key. The key itself is never a setting."""
    api_version: str | None = None
    """Selects the Azure OpenAI client."""
    concurrency: int = 16
    retries: int = 6
    timeout: float = 120.0

    cache_excluded_fields: ClassVar[tuple[str, ...]] = (
        "base_url",
        "base_url_env",
        "api_key_env",
        "api_version",
        "concurrency",
        "retries",
        "timeout",
    )

    is_remote_api: ClassVar[bool] = True

    def get_environment_variables(self) -> list[str]:
        return [name for name in (self.api_key_env, self.base_url_env) if name]

    def check(self) -> None:
        if not self.name:
            raise EndowError("the API model has no name; set model.name to its id on the server")
        if self.concurrency < 1:
            raise EndowError(f"concurrency={self.concurrency} is invalid for {self.name}; set it to 1 or more")
        if self.retries < 0:
            raise EndowError(f"retries={self.retries} is invalid for {self.name}; set it to 0 or more")
        if urlsplit(self.url).scheme not in ("http", "https"):
            raise EndowError(f"{self.name} has no server address; set {self.base_url_env} to an http(s) URL")

    def check_access(self) -> None:
        """Separate from `check`, because a dry run needs no API key."""
        import openai

        if (self.url == OPENAI_URL or self.api_version) and not self._api_key:
            raise EndowError(f"{self.name} needs an API key; set {self.api_key_env}")
        try:
            model_ids = [model.id for model in self.client.with_options(timeout=10).models.list()]
        except openai.AuthenticationError as error:
            # A restricted key may lack the permission to list models and still allow calls. That error has no code.
            if "scope" not in str(error):
                raise EndowError(self._classify_error(error).cause) from None
            logger.debug("access to %s is unchecked: the key may not list models", self.name)
        except openai.APITimeoutError:
            logger.debug("access to %s is unchecked: the model list timed out", self.name)
        except openai.APIConnectionError as error:
            raise EndowError(
                f"cannot reach {redact_secrets(self.url)}; start the server, or correct its address"
            ) from error
        except (openai.APIError, AttributeError, TypeError, ValueError) as error:
            # Not every server lists its models.
            logger.debug("access to %s is unchecked: the model list raised %s", self.name, type(error).__name__)
        else:
            if self.url == OPENAI_URL and self.name not in model_ids:
                raise EndowError(f"OpenAI has no model {self.name} for this key; {UNKNOWN_MODEL_REMEDY}")

    def provenance(self) -> dict[str, Any]:
        # Two servers may use the same name for different weights.
        return {"server": redact_secrets(self.url)}

    @property
    def url(self) -> str:
        """The server's address without its query string, which may hold a key."""
        address = self._configured_url.partition("?")[0].rstrip("/")
        return address or (OPENAI_URL if self.base_url_env == "OPENAI_BASE_URL" else "")

    @cached_property
    def client(self) -> Any:
        import openai

        options: dict[str, Any] = {
            "api_key": self._api_key or "unused",
            "timeout": self.timeout,
            "max_retries": 0,
            "default_query": self._query_parameters,
        }
        if self.api_version:
            return openai.AzureOpenAI(azure_endpoint=self.url, api_version=self.api_version, **options)
        return openai.OpenAI(base_url=self.url, **options)

    def send_requests[Item, Result](
        self,
        send_request: Callable[[Item], Response[Result]],
        items: Sequence[Item],
        authorize_retry: Callable[[Item], bool] | None = None,
    ) -> Iterator[Result | Failure]:
        """Send one request for each item, concurrently, and yield the results in order."""
        limiter = get_rate_limiter(self.url, self.name)
        runner = RequestRunner(send_request, self._classify_error, limiter, self.retries, self.timeout, authorize_retry)
        _ = self.client  # initialize the cached property before the threads read it
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            yield from pool.map(runner.run_request, items)
        finally:
            runner.cancelled.set()
            pool.shutdown(wait=False, cancel_futures=True)

    @property
    def _api_key(self) -> str:
        return os.environ.get(self.api_key_env or "", "").strip()

    @property
    def _configured_url(self) -> str:
        return self.base_url or os.environ.get(self.base_url_env or "", "")

    @property
    def _query_parameters(self) -> dict[str, str]:
        # `parse_qsl` would decode the "+" of a base64 key as a space.
        pairs = [pair.partition("=") for pair in urlsplit(self._configured_url).query.split("&") if pair]
        return {unquote(name): unquote(value) for name, _, value in pairs}

    def _classify_error(self, error: APIError) -> Failure:
        message = format_error(error)
        for value in self._query_parameters.values():
            if len(value) >= _MIN_SECRET_LENGTH:
                for encoded_value in (value, quote(value), quote_plus(value)):
                    message = message.replace(encoded_value, "***")
        message = redact_secrets(message, also=self.api_key_env or "")[:300]
        return classify_error(error, f"{self.name}: {message}", redact_secrets(self.url), self.api_key_env)
