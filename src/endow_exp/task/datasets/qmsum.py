"""QMSum: meetings with queries and their summaries."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endow_exp.core.dataset import Conversation, Dataset, Instance, Utterance
from endow_exp.core.files import list_files, parse_json, read_text
from endow_exp.core.hashing import compute_digest
from endow_exp.task.datasets.schema_errors import translate_schema_errors
from endow_exp.task.summarization import SummarizationTask
from endow_exp.text.spoken_text import strip_annotations

_MEETING_NAMES_PATH = Path(__file__).parents[1] / "data" / "qmsum_names.json"
"""The JSON Lines layout has no meeting names. This table gives both layouts the same ids, and so the same noise."""


@dataclass(kw_only=True)
class QMSumTask(SummarizationTask):
    component_id = "QMSum"

    def load_dataset(self, path: Path) -> Dataset:
        names_by_content_id = json.loads(_MEETING_NAMES_PATH.read_bytes())
        conversations = {}
        for file in list_files(path, ".json", ".jsonl"):
            with translate_schema_errors("QMSum", file):
                for name, meeting in _read_meetings(file, names_by_content_id).items():
                    conversations[name] = _build_conversation(name, meeting)
        return Dataset(tuple(conversations[name] for name in sorted(conversations)))


def compute_content_id(meeting: dict[str, Any]) -> str:
    return compute_digest([turn["content"] for turn in meeting["meeting_transcripts"]])[:12]


def _read_meetings(file: Path, names_by_content_id: dict[str, str]) -> dict[str, Any]:
    """Return the meetings by name: one from a JSON file, or one from each line of a JSON Lines file."""
    text = read_text(file)
    if file.suffix.lower() == ".json":
        return {file.stem: parse_json(text, file)}
    meetings = {}
    for line in filter(str.strip, text.split("\n")):
        meeting = parse_json(line, file)
        content_id = compute_content_id(meeting)
        meetings[names_by_content_id.get(content_id, f"meeting-{content_id}")] = meeting
    return meetings


def _build_conversation(name: str, meeting: dict[str, Any]) -> Conversation:
    utterances = [
        Utterance(index, turn["speaker"], strip_annotations(turn["content"]))
        for index, turn in enumerate(meeting["meeting_transcripts"])
    ]
    queries = meeting["general_query_list"] + meeting["specific_query_list"]
    instances = [Instance(f"{name}#{index}", (query["answer"],), query["query"]) for index, query in enumerate(queries)]
    return Conversation(name, tuple(utterances), tuple(instances))
