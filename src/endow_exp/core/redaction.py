"""Keeps keys and passwords out of configs, names and messages that are written to disk."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from endow_exp.core.credentials import (
    URL_USERINFO,
    SettingPath,
    find_embedded_secrets,
    find_url_secrets,
    is_connection_setting,
    is_secret_setting,
    is_text_setting,
    map_settings,
)
from endow_exp.core.errors import EndowError

_REDACTED = "REDACTED"
_MIN_SECRET_LENGTH = 8
"""A shorter value occurs in other strings by chance, so it is redacted only where a credential is expected."""

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)", re.IGNORECASE)
_RANDOM_TOKEN = re.compile(r"(?=.*\d)[\w+=-][\w+=/.-]{15,}")
_PLACEHOLDER = re.compile(r"\$\{oc\.env:(\w+)(?:, ?(?:null|''|\"\")?)?\}")
_NON_LITERAL_CREDENTIAL = re.compile(rf"((Bearer|Basic|Token) )?({_PLACEHOLDER.pattern}|\$[A-Z_]+|\?\?\?)|{_REDACTED}|")

_referenced_variables: set[str] = set()
"""Environment variables that a config uses as secrets, whatever their names."""


def reject_inline_secrets(config: Any) -> None:
    """Raise if the unresolved `config`, which Hydra writes to disk, holds a secret. Register its secret variables."""
    map_settings(config, _reject_inline_secret)


def redact_config(config: Any) -> Any:
    """Return the resolved `config`, keyed by group, with placeholders for its secrets. User text is unchanged."""
    return map_settings(config, _redact_setting)


def redact_name(name: str) -> str:
    """Return a run's name or tag, which may quote a config value, without secrets."""
    return _redact_urls(_replace_variables(name, _referenced_variables))


def redact_secrets(message: str, also: str = "") -> str:
    """Return an error message or URL without secrets, including the value of the environment variable `also`."""
    text = _redact_urls(_replace_variables(message, {also, *_referenced_variables, *_list_secret_variables()}))
    # A server can echo a key that it received in a URL.
    urls = [value for value in os.environ.values() if "://" in value]
    for url in urls:
        for match in find_url_secrets(url):
            if len(match["secret"]) >= _MIN_SECRET_LENGTH:
                text = text.replace(match["secret"], _REDACTED)
    return text


def expand_secrets(config: Any) -> Any:
    """Reverse `redact_config` with the values of this environment."""

    def expand_placeholders(path: SettingPath, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        _referenced_variables.update(_PLACEHOLDER.findall(value))
        return _PLACEHOLDER.sub(lambda match: os.environ.get(match[1], match[0]), value)

    return map_settings(config, expand_placeholders)


def flatten_config(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the dotted key and the value of each setting."""
    for name, value in config.items():
        if isinstance(value, dict):
            yield from flatten_config(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _reject_inline_secret(path: SettingPath, value: Any) -> None:
    if value is None or isinstance(value, bool) or is_text_setting(path):
        return
    text = str(value)
    credentials = _list_credentials(path, text)
    _referenced_variables.update(filter(_SECRET_VARIABLE.search, _PLACEHOLDER.findall(text)))
    for credential in credentials:
        _referenced_variables.update(_PLACEHOLDER.findall(credential))
    has_literal_credential = not all(map(_NON_LITERAL_CREDENTIAL.fullmatch, credentials))
    can_hold_secret = len(text) >= _MIN_SECRET_LENGTH  # scanning the environment is slow
    if has_literal_credential or (can_hold_secret and _replace_variables(text, _select_variables(path)) != text):
        raise EndowError(
            f"{'.'.join(path)} holds a secret, which would be logged; export it, and write '${{oc.env:VARIABLE}}' here"
        )


def _redact_setting(path: SettingPath, value: Any) -> Any:
    if not isinstance(value, str) or is_text_setting(path):
        return value
    text = _replace_variables(value, _referenced_variables | _select_variables(path))
    placeholders = {os.environ.get(name): _format_placeholder(name) for name in sorted(_referenced_variables)}
    if text and is_secret_setting(path):
        scheme, separator, secret = text.rpartition(" ")
        if secret in placeholders:
            return scheme + separator + placeholders[secret]
        # Outside request options, a name such as "key" may come from `provenance` and hold a digest.
        return _REDACTED if is_connection_setting(path) and not _NON_LITERAL_CREDENTIAL.fullmatch(text) else text
    for match in list(find_embedded_secrets(path, text)):
        if not _NON_LITERAL_CREDENTIAL.fullmatch(match["secret"]):
            text = _replace_secret(text, match, placeholders.get(match["secret"], _REDACTED))
    return text


def _list_credentials(path: SettingPath, text: str) -> list[str]:
    if is_secret_setting(path):
        return [text]
    return [match["secret"] for match in find_embedded_secrets(path, text)]


def _list_secret_variables() -> set[str]:
    return set(filter(_SECRET_VARIABLE.search, os.environ))


def _select_variables(path: SettingPath) -> set[str]:
    """Return the variables whose values are searched for at `path`.

    Outside connection settings these are only random tokens, since a dictionary word may occur in any name or file path.
    """
    if is_connection_setting(path):
        return _list_secret_variables()
    return {name for name in _list_secret_variables() if _RANDOM_TOKEN.fullmatch(os.environ[name])}


def _replace_variables(text: str, variables: Iterable[str]) -> str:
    names = {os.environ.get(name, ""): name for name in sorted(variables)}
    # Longest first, since one secret can contain another.
    for secret in sorted(names, key=len, reverse=True):
        if len(secret) >= _MIN_SECRET_LENGTH:
            text = text.replace(secret, _format_placeholder(names[secret]))
    return text


def _redact_urls(text: str) -> str:
    text = URL_USERINFO.sub("", text)
    for match in list(find_url_secrets(text)):
        if not _NON_LITERAL_CREDENTIAL.fullmatch(match["secret"]):
            text = _replace_secret(text, match, _REDACTED)
    return text


def _replace_secret(text: str, match: re.Match[str], replacement: str) -> str:
    prefix = match.string[match.start() : match.start("secret")]
    suffix = match.string[match.end("secret") : match.end()]
    return text.replace(match[0], prefix + replacement + suffix)


def _format_placeholder(variable: str) -> str:
    return f"${{oc.env:{variable}}}"
