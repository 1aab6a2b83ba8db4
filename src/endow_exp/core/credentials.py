"""Recognizes the config settings, and the substrings, that hold credentials."""

import re
from collections.abc import Callable, Iterator
from typing import Any

type SettingPath = tuple[str, ...]

_SECRET_NAME = re.compile(
    r"(^|_)((api|access)?keys?|(api|access|auth)?token|secret|password|passwd|passphrase|authorization|auth|cookie)$"
)
_NON_SECRET_NAME = re.compile(
    r"(^|_)((bos|eos|pad|unk|sep|cls|mask|blank|start|stop|end|special|think|max|per)_token"
    r"|(sort|text|label|audio|column|cache|input|output|answer|response|result|group|id|idempotency)_keys?)$"
)
_UNAMBIGUOUS_NAME = re.compile(r"(^|_)(api_?keys?|access_token|client_secret)$")
_TEXT_NAME = re.compile(
    r"(^|_)(labels|prompts?|columns|examples?|words|hotwords|terms|fillers|replacements|vocabulary|messages"
    r"|instructions|stop|schema|response_format|prices)$"
)
_CONNECTION_NAME = re.compile(
    r"(^|_)(extra|headers?|query|params|args|kwargs|auth|credentials|env|env_vars|source|url|uri|endpoint|hydra)$"
)
_SERVICE_GROUPS = {"model", "judge", "corrector", "asr", "tts", "workers", "hydra"}

URL_USERINFO = re.compile(r"(?<=://)(?:[^/@\s:$]*:)?(?P<secret>[^/\s]+)@")
_QUERY_PARAMETER = re.compile(r"[?&;](?P<name>[\w-]+)=(?P<secret>[^&;#\s'\"]+)")
_ASSIGNMENT = re.compile(r"(?<![\w-])(?P<name>[\w-]+)=['\"]?(?P<secret>[^&;\s'\"]+)")
_HEADER = re.compile(r"^(?P<name>[\w-]+): *(?P<secret>(\w+ )?\S+)$")
_BEARER_TOKEN = re.compile(r"^Bearer (?P<secret>\S+)$")


def is_secret_name(name: str) -> bool:
    name = _convert_to_snake_case(name)
    return bool(_SECRET_NAME.search(name)) and not _NON_SECRET_NAME.search(name)


def is_text_setting(path: SettingPath) -> bool:
    """Whether `path` holds user text, such as labels or prompts, which is never treated as a secret."""
    return _has_name(_TEXT_NAME, path)


def is_connection_setting(path: SettingPath) -> bool:
    """Whether `path` holds a URL, headers or other request options."""
    return _has_name(_CONNECTION_NAME, path)


def is_secret_setting(path: SettingPath) -> bool:
    """Whether the whole value at `path`, which starts with the config group, is a credential."""
    if not path or not is_secret_name(path[-1]):
        return False
    if len(path) <= 2 or path[0] in _SERVICE_GROUPS or is_connection_setting(path):
        return True
    # The keys of other nested mappings may be user text.
    return _has_name(_UNAMBIGUOUS_NAME, path[-1:])


def find_url_secrets(text: str) -> Iterator[re.Match[str]]:
    """Yield the passwords and secret query parameters of the URLs in `text`, each as the group `secret`."""
    yield from URL_USERINFO.finditer(text)
    for match in _QUERY_PARAMETER.finditer(text):
        if is_secret_name(match["name"]) or match["name"].lower().endswith(("sig", "signature")):
            yield match


def find_embedded_secrets(path: SettingPath, text: str) -> Iterator[re.Match[str]]:
    """Yield the credentials inside the value `text` of the setting at `path`, each as the group `secret`."""
    if re.fullmatch(r"\S+://\S+", text):
        yield from find_url_secrets(text)
    elif is_connection_setting(path):
        yield from URL_USERINFO.finditer(text)
        yield from _BEARER_TOKEN.finditer(text)
        for pattern in (_ASSIGNMENT, _HEADER):
            yield from (match for match in pattern.finditer(text) if is_secret_name(match["name"]))


def map_settings(value: Any, transform: Callable[[SettingPath, Any], Any], path: SettingPath = ()) -> Any:
    """Apply `transform` to each scalar. The value of a name-value pair gets that name as its last path element."""
    if isinstance(value, dict):
        names = {key: str(key) for key in value}
        if "value" in value and isinstance(value.get("name"), str):
            names["value"] = value["name"]
        return {key: map_settings(item, transform, (*path, names[key])) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = []
        for index, item in enumerate(value):
            previous = value[index - 1] if index else None
            is_pair = isinstance(previous, str) and is_connection_setting(path) and _is_secret_option(previous)
            items.append(map_settings(item, transform, (*path, str(previous)) if is_pair else path))
        return items
    return transform(path, value)


def _is_secret_option(text: str) -> bool:
    return bool(re.fullmatch(r"[\w-]+", text)) and is_secret_name(text)


def _has_name(pattern: re.Pattern[str], path: SettingPath) -> bool:
    return any(pattern.search(_convert_to_snake_case(name)) for name in path)


def _convert_to_snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
