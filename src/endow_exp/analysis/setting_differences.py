"""Names each of several variants by the settings in which it differs from the others."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from endow_exp.core.redaction import flatten_config
from endow_exp.records.reader import Run

_MAX_UNQUOTED_LENGTH = 60
_EXCERPT_WORD_COUNTS = (6, 12, 24, 48)
_DIGEST = re.compile(r"\b([0-9a-f]{7})[0-9a-f]{9,}\b")
_HELPER_GROUPS = {"cleaner": "corrector", "metric": "judge"}
_DATA_SETTINGS = ("path", "questions", "gold", "limit", "sampling", "seed")


def describe_group_differences(runs: Sequence[Run], group: str) -> list[str]:
    """Return a distinct description of the config group `group` for each run, such as `temperature=0.7`."""
    if len(runs) == 1:
        return [""]
    configs = [_flatten_group(run.record.config, group) for run in runs]
    identities = [_flatten_group(run.record.identities, group) for run in runs]
    if group == "data":
        configs = [{name: run.record.config["task"].get(name) for name in _DATA_SETTINGS} for run in runs]
    result_keys = _find_differing_keys(identities)
    result_settings = [{key: value for key, value in config.items() if key in result_keys} for config in configs]
    for candidates in (result_settings, configs, identities):
        descriptions = describe_differences(candidates)
        if len(set(descriptions)) == len(runs):
            return descriptions
    return [f"as in run {run.id[:8]}" for run in runs]


def describe_differences(variants: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return, for each mapping of settings, its values of the keys on which the mappings differ."""
    columns = [
        _describe_values(key, [variant.get(key) for variant in variants]) for key in _find_differing_keys(variants)
    ]
    return [", ".join(column[index] for column in columns) for index in range(len(variants))]


def _flatten_group(config: Mapping[str, Any], group: str) -> dict[str, Any]:
    node = config.get(group)
    settings = dict(flatten_config(node)) if isinstance(node, dict) else {}
    if helper_group := _HELPER_GROUPS.get(group):
        settings |= dict(flatten_config(config.get(helper_group) or {}, f"{helper_group}."))
    return settings


def _find_differing_keys(variants: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for variant in variants for key in variant)
    return [key for key in keys if any(variant.get(key) != variants[0].get(key) for variant in variants)]


def _describe_values(key: str, values: list[Any]) -> list[str]:
    texts = ["null" if value is None else _DIGEST.sub(r"\1", str(value)) for value in values]
    if all(len(text) <= _MAX_UNQUOTED_LENGTH and "\n" not in text for text in texts):
        return [f"{key}={text}" for text in texts]
    distinct_texts = list(dict.fromkeys(texts))
    for word_count in _EXCERPT_WORD_COUNTS:
        excerpts = {text: _quote_differing_words(text, distinct_texts, word_count) for text in distinct_texts}
        if len(set(excerpts.values())) == len(distinct_texts):
            return [f"{key} {excerpts[text]}" for text in texts]
    return [f"{key}={text!r}" for text in texts]


def _quote_differing_words(text: str, all_texts: list[str], max_word_count: int) -> str:
    """Quote `text` from the first word that another text lacks, or else the words that it lacks itself."""
    words, other_word_lists = text.split(), [other.split() for other in all_texts if other != text]
    own_indices = [index for other in other_word_lists for index in _find_unmatched_indices(words, other)]
    if own_indices:
        return _quote_span(words, own_indices, max_word_count)
    for other_words in other_word_lists:
        if missing_indices := _find_unmatched_indices(other_words, words):
            return f"without {_quote_span(other_words, missing_indices, max_word_count)}"
    return ""


def _find_unmatched_indices(words: list[str], other_words: list[str]) -> list[int]:
    opcodes = SequenceMatcher(None, words, other_words, autojunk=False).get_opcodes()
    return [index for tag, start, end, _, _ in opcodes if tag != "equal" for index in range(start, end)]


def _quote_span(words: list[str], indices: list[int], max_word_count: int) -> str:
    span = words[min(indices) : max(indices) + 1]
    ellipsis = " …" if len(span) > max_word_count else ""
    return f'"{" ".join(span[:max_word_count])}{ellipsis}"'
