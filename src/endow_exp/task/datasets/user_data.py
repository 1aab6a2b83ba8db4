"""The base class of the tasks that read the user's conversations."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from endow_exp.core.dataset import Conversation
from endow_exp.core.errors import EndowError
from endow_exp.task.base import Task
from endow_exp.task.datasets.column_reader import ColumnReader
from endow_exp.task.datasets.transcript_files import is_transcript_path, read_reference_conversations
from endow_exp.task.datasets.utterance_table import read_utterance_rows
from endow_exp.task.table.rows import Row


class ConversationRows(NamedTuple):
    conversation: Conversation
    """Without instances."""
    rows: list[Row]
    """The table row of each utterance. Empty if the conversation was read from a transcript file."""


@dataclass(kw_only=True)
class UserDataTask(Task):
    columns: dict[str, str] = field(default_factory=dict)
    """The user's heading for each standard column name."""
    encoding: str | None = None
    """The character encoding of a text file. If None, it is detected."""

    cache_excluded_fields: ClassVar[tuple[str, ...]] = (*Task.cache_excluded_fields, "columns", "encoding", "questions")

    @property
    def column_reader(self) -> ColumnReader:
        return ColumnReader(self.columns, self.encoding)

    def read_conversations(
        self, path: Path, is_labeled: bool = False, has_row_instances: bool = False
    ) -> list[ConversationRows]:
        """Read a table or a directory of transcripts. `read_utterance_rows` describes the flags."""
        if is_transcript_path(path):
            if is_labeled:
                raise EndowError(f"{path} has transcripts but no labels; set task.gold to a table of them")
            return [ConversationRows(conversation, []) for conversation in read_reference_conversations(path)]
        conversations = []
        for conversation_id, rows in read_utterance_rows(
            path, self.column_reader, is_labeled, has_row_instances
        ).items():
            conversation = Conversation(conversation_id, tuple(utterance for utterance, _ in rows), ())
            conversations.append(ConversationRows(conversation, [row for _, row in rows]))
        return conversations
