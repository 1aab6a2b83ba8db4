"""The instances whose score changed most in each condition, with their evidence and audio excerpts."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Literal, NamedTuple

from endow_exp.core.dataset import REFERENCE, Condition
from endow_exp.pipeline.artifacts.evidence import EvidenceFinder
from endow_exp.pipeline.artifacts.score_changes import compute_score_changes, select_change_metric
from endow_exp.pipeline.results import CurveResult
from endow_exp.pipeline.transcript_sources import TranscriptSource
from endow_exp.records import artifact_names
from endow_exp.records.writer import Row

_MAX_INSTANCES_PER_CONDITION = 8
_MAX_REFERENCES = 3
_MAX_TEXT_LENGTH = 700


class Example(NamedTuple):
    condition: Condition
    change: Literal["lost", "recovered"]
    instance_index: int
    utterance_indices: list[int]
    """The most relevant first."""


def select_examples(result: CurveResult) -> list[Example]:
    """Return the largest losses against the reference, and the largest gains against the uncleaned transcript."""
    evidence = EvidenceFinder(result.dataset)
    examples = []
    for condition in result.variants:
        losses = compute_score_changes(result.scoring, condition, Condition(REFERENCE))
        for index in _find_largest_positive(losses):
            examples.append(Example(condition, "lost", index, evidence.find_utterance_indices(index)))
        gains = compute_score_changes(result.scoring, Condition(condition.level), condition)
        for index in _find_largest_positive(gains):
            examples.append(Example(condition, "recovered", index, evidence.find_utterance_indices(index)))
    return examples


def render_clips(source: TranscriptSource, examples: list[Example], clips_per_level: int | None) -> dict[str, bytes]:
    """Return MP3 excerpts of the examples' utterances, by artifact name. `clips_per_level=None` sets no limit.

    Every level includes the first utterance, so that a reproduction can be compared with it.
    """
    if not source.noise_levels or clips_per_level == 0:
        return {}
    indices_with_audio = [index for index, clips in enumerate(source.clips_by_utterance) if clips]
    requests = []
    for level in source.noise_levels:
        index_lists = [example.utterance_indices for example in examples if example.condition.level == level]
        # Under a limit, each example gets its most relevant utterance before any example gets a second one.
        most_relevant_indices = [indices[0] for indices in index_lists]
        distinct_indices = list(dict.fromkeys(chain(indices_with_audio[:1], most_relevant_indices, *index_lists)))
        requests += [(index, level) for index in distinct_indices[:clips_per_level]]
    excerpts = zip(requests, source.render_excerpts(requests), strict=True)
    return {_format_clip_name(index, level): content for (index, level), content in excerpts if content}


def build_example_row(example: Example, result: CurveResult, clips: Mapping[str, bytes]) -> Row:
    condition, index = example.condition, example.instance_index
    instance, metric = result.dataset.instances[index], select_change_metric(result.scoring)
    conditions = {"reference": Condition(REFERENCE), "heard": Condition(condition.level)}
    if condition not in conditions.values():
        conditions["cleaned"] = condition
    return {
        **condition._asdict(),
        "change": example.change,
        "instance": instance.id,
        "query": _truncate_text(instance.query),
        "golds": [_truncate_text(reference) for reference in instance.references[:_MAX_REFERENCES]],
        "answers": {key: _truncate_text(result.answers[c][index].text) for key, c in conditions.items()},
        "scores": {key: result.scoring.scores[c][index].get(metric) for key, c in conditions.items()},
        "utterances": [_build_utterance_row(i, conditions, result, clips) for i in sorted(example.utterance_indices)],
    }


def _build_utterance_row(
    index: int, conditions: Mapping[str, Condition], result: CurveResult, clips: Mapping[str, bytes]
) -> Row:
    clip_name = _format_clip_name(index, conditions["heard"].level)
    return {
        "speaker": result.dataset.utterances[index].speaker,
        # These texts are whole, because the report aligns them before it trims them.
        **{key: result.variants[condition].texts[index] for key, condition in conditions.items()},
        "clip": clip_name if clip_name in clips else None,
    }


def _find_largest_positive(values: list[float]) -> list[int]:
    """Return the indices of the largest positive values, in descending order of value."""
    indices = [index for index, value in enumerate(values) if value > 0]
    return sorted(indices, key=lambda index: -values[index])[:_MAX_INSTANCES_PER_CONDITION]


def _format_clip_name(utterance_index: int, level: str) -> str:
    safe_level = re.sub(r"[^A-Za-z0-9.+-]", "_", level)
    return f"{artifact_names.CLIP_DIRECTORY}/{safe_level}_utterance{utterance_index}.mp3"


def _truncate_text(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_LENGTH else text[:_MAX_TEXT_LENGTH] + " …"
