"""Serializes example instances and their audio clips for the report, within a size budget."""

import base64
import json
from collections import Counter
from typing import Any, NamedTuple

from endow_exp.analysis.report.format_1_examples import restore_examples
from endow_exp.analysis.report.word_diff import diff_words, trim_diff
from endow_exp.analysis.study import Study
from endow_exp.core.dataset import UNCLEANED
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run

_CLIP_BUDGET_BYTES = 12_000_000
_EXAMPLE_BUDGET_BYTES = 8_000_000
_EXAMPLE_OVERHEAD_BYTES = 100


class ClipEmbedder:
    """Encodes each distinct audio clip once. The studies have equal shares of the budget."""

    def __init__(self, study_count: int) -> None:
        self.study_count = study_count
        self.base64_clips: list[str] = []
        self._indices_by_content: dict[bytes, int] = {}
        self._indices_by_name: dict[tuple[str, str], int] = {}
        self._bytes_by_study: Counter[str] = Counter()

    def can_embed_clips(self, study_name: str, clip_names: list[str]) -> bool:
        """Return whether the study has budget left, or the clips are embedded already."""
        has_budget = self._bytes_by_study[study_name] < _CLIP_BUDGET_BYTES / self.study_count
        return has_budget or all((study_name, name) in self._indices_by_name for name in clip_names)

    def embed_clip(self, study_name: str, run: Run, artifact_name: str) -> int:
        """Return the clip's index in `base64_clips`."""
        key = study_name, artifact_name
        if key not in self._indices_by_name:
            content = run.fetch_artifact(artifact_name).read_bytes()
            if content not in self._indices_by_content:
                self._indices_by_content[content] = len(self.base64_clips)
                self.base64_clips.append(base64.b64encode(content).decode())
                self._bytes_by_study[study_name] += len(self.base64_clips[-1])
            self._indices_by_name[key] = self._indices_by_content[content]
        return self._indices_by_name[key]


class _ValuePool:
    """Stores each distinct JSON value once. Texts recur at many points, so examples refer to them by index."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self.size_bytes = 0
        self._indices: dict[str, int] = {}

    def intern_value(self, value: object) -> int:
        serialized = json.dumps(value)
        if serialized not in self._indices:
            self._indices[serialized] = len(self.values)
            self.values.append(value)
            self.size_bytes += len(serialized)
        return self._indices[serialized]


class _Example(NamedTuple):
    rank: int
    """The index among the examples with the same point and kind of change."""
    model: str
    cleaner: str
    row: dict[str, Any]


def serialize_examples(study: Study, clips: ClipEmbedder) -> dict[str, Any]:
    """Every point gets its first example before any point gets its second, until the budget is exhausted.

    An example whose audio exceeds the budget is left out whole.
    """
    pool = _ValuePool()
    serialized_examples: list[list[Any]] = []
    for example in sorted(_read_examples(study), key=lambda example: example.rank):
        size_bytes = pool.size_bytes + _EXAMPLE_OVERHEAD_BYTES * len(serialized_examples)
        if size_bytes > _EXAMPLE_BUDGET_BYTES / clips.study_count:
            break
        clip_names = [utterance["clip"] for utterance in example.row["utterances"] if utterance["clip"]]
        if clips.can_embed_clips(study.name, clip_names):
            serialized_examples.append(_serialize_example(example, study, pool, clips))
    return {"examples": serialized_examples, "pool": pool.values}


def _read_examples(study: Study) -> list[_Example]:
    rows_by_run = {run: _read_example_rows(run) for run in dict.fromkeys(study.runs.values())}
    examples = []
    for (model, cleaner), run in study.runs.items():
        counts: Counter[tuple[str, str]] = Counter()
        for row in rows_by_run[run]:
            is_same_curve = (row["cleaner"] == UNCLEANED) == (cleaner == UNCLEANED)
            if is_same_curve:
                examples.append(_Example(counts[row["level"], row["change"]], model, cleaner, row))
                counts[row["level"], row["change"]] += 1
    return examples


def _read_example_rows(run: Run) -> list[dict[str, Any]]:
    rows = run.read_rows(artifact_names.EXAMPLES)
    return restore_examples(run, rows) if run.record.format == 1 else rows


def _serialize_example(example: _Example, study: Study, pool: _ValuePool, clips: ClipEmbedder) -> list[Any]:
    """Return the array that `parseExample` in instances.js reads."""
    row, run = example.row, study.runs[example.model, example.cleaner]
    utterances = []
    for utterance in row["utterances"]:
        reference = utterance["reference"]
        hypothesis = utterance["heard"] if study.record.has_transcripts else reference
        asr_diff = pool.intern_value(trim_diff(diff_words(reference, hypothesis)))
        cleaner_diff = None
        if "cleaned" in utterance:
            cleaner_diff = pool.intern_value(trim_diff(diff_words(hypothesis, utterance["cleaned"])))
        clip_index = clips.embed_clip(study.name, run, utterance["clip"]) if utterance["clip"] else None
        utterances.append([pool.intern_value(utterance["speaker"]), asr_diff, cleaner_diff, clip_index])
    answers = []
    for variant, text in row["answers"].items():
        score = row["scores"][variant]
        answers.append([pool.intern_value(text), None if score is None else round(score, 3)])
    point = pool.intern_value([example.model, example.cleaner, row["level"]])
    instance = pool.intern_value([row["instance"], row["query"], row["golds"]])
    return [point, row["change"], instance, answers, utterances]
