"""QAConv: questions about court hearings and radio interviews."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endow_exp.core.dataset import Conversation, Dataset, Instance, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.core.files import check_file_size, parse_json, read_text
from endow_exp.task.datasets.schema_errors import translate_schema_errors
from endow_exp.task.question_answering import QuestionAnsweringTask
from endow_exp.text.spoken_text import strip_annotations

_SPOKEN_SOURCES = ("court", "newsidal")  # upstream's spelling


@dataclass(kw_only=True)
class QAConvTask(QuestionAnsweringTask):
    component_id = "QAConv"

    def load_dataset(self, path: Path) -> Dataset:
        questions = read_questions(path)
        release_path = path.parent if path.suffix == ".json" else path
        articles = _read_release_file(release_path, "article_full.json")
        if missing_ids := [conversation_id for conversation_id in questions if conversation_id not in articles]:
            raise EndowError(
                f"{path}: {len(missing_ids)} conversations, such as {missing_ids[0]}, have questions but are not in "
                "article_full.json; use the two files of one release"
            )
        with translate_schema_errors("QAConv", path):
            conversations = [
                _build_conversation(conversation_id, articles[conversation_id], questions[conversation_id])
                for conversation_id in sorted(questions)
            ]
        return Dataset(tuple(conversations))


def read_questions(path: Path) -> dict[str, list[Instance]]:
    """Return the questions about spoken conversations, by conversation id."""
    records = parse_json(read_text(path), path) if path.suffix == ".json" else _read_release_file(path, "tst.json")
    questions = defaultdict(list)
    with translate_schema_errors("QAConv", path):
        for record in records:
            conversation_id = record["article_full_id"][0]
            if any(source in conversation_id for source in _SPOKEN_SOURCES):
                questions[conversation_id].append(Instance(record["id"], tuple(record["answers"]), record["question"]))
    return questions


def _build_conversation(conversation_id: str, turns: list[dict[str, Any]], questions: list[Instance]) -> Conversation:
    utterances = [
        Utterance(index, turn["speaker"] or "", strip_annotations(turn["text"])) for index, turn in enumerate(turns)
    ]
    return Conversation(conversation_id, tuple(utterances), tuple(questions))


def _read_release_file(path: Path, file_name: str) -> Any:
    """Parse the JSON file `file_name`, at any depth of the directory or zip archive `path`."""
    if extracted_files := list(path.rglob(file_name)):
        shallowest_file = min(extracted_files, key=lambda file: len(file.parts))
        return parse_json(read_text(shallowest_file), shallowest_file)
    for archive_path in filter(zipfile.is_zipfile, [path, *sorted(path.glob("*.zip"))]):
        with zipfile.ZipFile(archive_path) as archive:
            for member in archive.infolist():
                if Path(member.filename).name == file_name:
                    check_file_size(archive_path, member.file_size)
                    return parse_json(archive.read(member).decode("utf-8-sig"), archive_path)
    raise EndowError(f"there is no {file_name} in {path}; set task.path to QAConv's zip, or the extracted directory")
