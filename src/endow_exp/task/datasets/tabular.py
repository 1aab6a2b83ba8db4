"""The tasks that read the user's tables."""

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import ClassVar

from endow_exp.core.dataset import Dataset, Instance
from endow_exp.core.errors import EndowError
from endow_exp.task.classification import ClassificationTask
from endow_exp.task.datasets.column_reader import ColumnReader
from endow_exp.task.datasets.gold_table import GoldTableTask
from endow_exp.task.datasets.user_data import ConversationRows, UserDataTask
from endow_exp.task.function_io import get_label_key
from endow_exp.task.question_answering import QuestionAnsweringTask
from endow_exp.task.summarization import SummarizationTask
from endow_exp.task.table.rows import Row
from endow_exp.text.spoken_text import normalize_whitespace

MAX_LABELS = 1000
_SAMPLE_DIRECTORY = Path(__file__).parents[1] / "data"


@dataclass(kw_only=True)
class TabularClassificationTask(GoldTableTask, ClassificationTask):
    component_id = "Classify"
    implicit_settings: ClassVar = ClassificationTask.implicit_settings

    default_prompts: dict[str, str] = field(default_factory=dict)
    """The template for each `unit`, used if `prompt` is "auto"."""

    cache_excluded_fields: ClassVar = (*GoldTableTask.cache_excluded_fields, "default_prompts")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gold and self.unit == "utterance":
            raise EndowError("task.gold labels whole conversations; set task.unit=conversation, or unset task.gold")
        if self.gold:
            self.unit = "conversation"
        if self.prompt == "auto":
            self.prompt = self.default_prompts[self.unit or "utterance"]

    def load_dataset(self, path: Path) -> Dataset:
        is_conversation_level = self.unit == "conversation"
        if is_conversation_level:
            sources = [
                ConversationRows(conversation, [row]) for conversation, row in self.read_gold_rows(path, ["label"])
            ]
        else:
            sources = self.read_conversations(path, is_labeled=True)
        raw_label_lists = [self._read_labels(rows) for _, rows in sources]
        canonical_labels = _canonicalize_labels(Counter(chain.from_iterable(raw_label_lists)), path)
        labels = sorted(set(canonical_labels.values()))
        if len(labels) > MAX_LABELS:
            raise EndowError(f"{path} has over {MAX_LABELS} different labels; check task.columns.label")
        label_lists = [[canonical_labels[label] for label in raw_labels] for raw_labels in raw_label_lists]
        if self.unit is None:
            _check_unit_is_clear(label_lists, path)

        conversations = []
        for (conversation, _), conversation_labels in zip(sources, label_lists, strict=True):
            instances = tuple(
                Instance(f"{conversation.id}#{index}", (label,), utterance=None if is_conversation_level else index)
                for index, label in enumerate(conversation_labels)
            )
            conversations.append(replace(conversation, instances=instances))
        return Dataset(tuple(conversations), tuple(labels))

    def _read_labels(self, rows: list[Row]) -> list[str]:
        reader = self.column_reader
        labels = [normalize_whitespace(reader.read_text(row, "label")) for row in rows]
        if "" not in labels:
            return labels
        remedy = "fill it in, or remove the row"
        if self.unit is None and len(set(filter(None, labels))) == 1:
            remedy = "fill it in, or set task.unit=conversation if a label belongs to the whole conversation"
        raise EndowError(f"{rows[labels.index('')].origin} has no {self.columns.get('label', 'label')}; {remedy}")


@dataclass(kw_only=True)
class _TabularQueryTask(UserDataTask):
    questions: str | None = None
    """The path of the table of questions and their gold answers."""

    def load_dataset(self, path: Path) -> Dataset:
        sources = [conversation for conversation, _ in self.read_conversations(path)]
        questions_by_id = self._read_questions(self.column_reader, [source.id for source in sources], path.name)
        conversations = []
        for conversation in sources:
            instances = tuple(
                Instance(f"{conversation.id}#{index}", tuple(references), query)
                for index, (query, references) in enumerate(questions_by_id[conversation.id].items())
            )
            conversations.append(replace(conversation, instances=instances))
        return Dataset(tuple(conversations))

    def _read_questions(
        self, reader: ColumnReader, conversation_ids: list[str], transcript_file_name: str
    ) -> dict[str, dict[str, list[str]]]:
        """Return the gold answers by conversation id and question. Rows that repeat a question add alternatives."""
        requires_ids = len(conversation_ids) > 1
        columns = ("conversation", "question", "answer") if requires_ids else ("question", "answer")
        questions: dict[str, dict[str, list[str]]] = {conversation_id: {} for conversation_id in conversation_ids}
        for row in reader.load_table(self._locate_questions(), columns).rows:
            conversation_id = reader.read_text(row, "conversation", is_required=requires_ids) or conversation_ids[0]
            if conversation_id not in questions:
                raise EndowError(
                    f"{row.origin}: {transcript_file_name} has no conversation '{conversation_id}'; correct the name"
                )
            query = normalize_whitespace(reader.read_text(row, "question", is_required=True))
            references = [normalize_whitespace(text) for text in self._read_references(reader, row)]
            questions[conversation_id].setdefault(query, []).extend(filter(None, references))
        return questions

    def _locate_questions(self) -> Path:
        if not self.questions:
            raise EndowError("set task.questions to a file with the columns conversation, question and answer")
        return Path(self.questions).expanduser()

    @abstractmethod
    def _read_references(self, reader: ColumnReader, row: Row) -> list[str]:
        """Return the gold answers in `row`."""


@dataclass(kw_only=True)
class TabularQATask(_TabularQueryTask, QuestionAnsweringTask):
    component_id = "QA"

    def _read_references(self, reader: ColumnReader, row: Row) -> list[str]:
        # Each line is an alternative answer. An empty cell marks an unanswerable question.
        return reader.read_text(row, "answer").split("\n")


@dataclass(kw_only=True)
class TabularSummarizationTask(_TabularQueryTask, SummarizationTask):
    component_id = "Summarize"

    def _read_references(self, reader: ColumnReader, row: Row) -> list[str]:
        return [reader.read_text(row, "answer", is_required=True)]


@dataclass(kw_only=True)
class SampleQATask(TabularQATask):
    """The dialogues that ship with endow."""

    component_id = "Sample"

    def locate_data(self) -> Path:
        return super().locate_data() if self.path else _SAMPLE_DIRECTORY / "sample_dialogues.tsv"

    def _locate_questions(self) -> Path:
        return super()._locate_questions() if self.questions else _SAMPLE_DIRECTORY / "sample_questions.tsv"


def _check_unit_is_clear(label_lists: list[list[str]], path: Path) -> None:
    """`label_lists` has the label of each utterance of each conversation."""
    has_several_turns = any(len(labels) > 1 for labels in label_lists)
    if has_several_turns and all(len(set(labels)) == 1 for labels in label_lists):
        raise EndowError(
            f"{path}: no label varies within a conversation, so labels may belong to whole conversations; "
            "set task.unit=conversation, or task.unit=utterance to classify each turn"
        )


def _canonicalize_labels(label_counts: Counter[str], path: Path) -> dict[str, str]:
    """Map each label to the most frequent one that differs from it only in case, character width or a final period."""
    labels_by_key: dict[str, str] = {}
    canonical_labels = {}
    for label, _ in label_counts.most_common():
        key = get_label_key(label)
        canonical_label = labels_by_key.setdefault(key, label)
        # One-letter codes are often case-sensitive.
        if len(key) <= 1 and canonical_label != label:
            raise EndowError(
                f"{path}: the labels '{canonical_label}' and '{label}' are ambiguous; "
                "use one spelling if they are the same label, or else longer names"
            )
        canonical_labels[label] = canonical_label
    return canonical_labels
