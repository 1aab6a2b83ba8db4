"""Gold values that belong to a whole conversation: from `task.gold`, or from columns beside the utterances."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from endow_exp.core.dataset import Conversation
from endow_exp.core.errors import EndowError
from endow_exp.task.datasets.column_reader import ColumnReader, read_metadata
from endow_exp.task.datasets.user_data import ConversationRows, UserDataTask
from endow_exp.task.function_io import get_label_key
from endow_exp.task.table.rows import EMPTY_CELL, Row, get_column_key


class GoldRow(NamedTuple):
    conversation: Conversation
    row: Row


@dataclass(kw_only=True)
class GoldTableTask(UserDataTask):
    gold: str | None = None
    """The path of a table with a row for each conversation. If None, the gold columns are in `path`."""

    cache_excluded_fields: ClassVar[tuple[str, ...]] = (*UserDataTask.cache_excluded_fields, "gold")

    def read_gold_rows(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[GoldRow]:
        """Read the conversations at `path`, each with a row that holds its `required` and `optional` columns."""
        conversations = self.read_conversations(path, has_row_instances=not self.gold)
        if self.gold:
            return self._join_gold_table(Path(self.gold).expanduser(), conversations, required, optional)
        available_keys = {key for _, rows in conversations for row in rows for key in row.cells}
        for column in required:
            if self.get_column_key(column) not in available_keys:
                raise EndowError(
                    f"{path} has no column '{self.columns.get(column, column)}'; "
                    f"set task.gold to a table with the columns conversation and {column}"
                )
        keys = [self.get_column_key(column) for column in (*required, *optional)]
        return [GoldRow(conversation, _merge_rows(rows, keys, conversation.id)) for conversation, rows in conversations]

    def get_column_key(self, column: str) -> str:
        return get_column_key(self.columns.get(column, column))

    def _join_gold_table(
        self, gold_path: Path, conversations: list[ConversationRows], required: Sequence[str], optional: Sequence[str]
    ) -> list[GoldRow]:
        reader = self.column_reader
        table = reader.load_table(gold_path, ("conversation", *required), tuple(optional))
        rows_by_id: dict[str, list[Row]] = {conversation.id: [] for conversation, _ in conversations}
        for row in table.rows:
            rows_by_id[_find_conversation_id(reader, row, rows_by_id, self.path)].append(row)
        extra_columns = reader.list_extra_columns(table, ("conversation", *required, *optional))
        keys = [self.get_column_key(column) for column in (*required, *optional)]
        gold_rows = []
        for conversation, _ in conversations:
            rows = rows_by_id[conversation.id]
            if not rows:
                raise EndowError(
                    f"{gold_path} has no row for conversation '{conversation.id}'; add one, or remove the conversation"
                )
            metadata = conversation.metadata | read_metadata(rows[0], extra_columns)
            gold_rows.append(
                GoldRow(replace(conversation, metadata=metadata), _merge_rows(rows, keys, conversation.id))
            )
        return gold_rows


def _find_conversation_id(reader: ColumnReader, row: Row, known_ids: Collection[str], source_name: str | None) -> str:
    """Return the conversation that `row` names, by its id or by the name of its file."""
    name = reader.read_text(row, "conversation", is_required=True)
    for conversation_id in (name, Path(name).stem):
        if conversation_id in known_ids and (conversation_id == name or Path(name).suffix[1:2].isalpha()):
            return conversation_id
    raise EndowError(f"{row.origin}: {source_name} has no conversation '{name}'; correct the name")


def _merge_rows(rows: Sequence[Row], keys: Sequence[str], conversation_id: str) -> Row:
    """A value may be on any of a conversation's rows, or be repeated on all of them."""
    cells = dict(rows[0].cells)
    for row in rows[1:]:
        for key in keys:
            previous, cell = cells.get(key, EMPTY_CELL), row.cells.get(key, EMPTY_CELL)
            if not previous.text and not previous.error:
                cells[key] = cell
            elif (cell.text or cell.error) and cell != previous and not _is_same_text(cell.text, previous.text):
                raise EndowError(
                    f"{row.origin}: {key} is '{cell.text}', but '{previous.text}' earlier in conversation "
                    f"'{conversation_id}'; keep one value for each conversation"
                )
    return Row(rows[0].origin, cells)


def _is_same_text(first: str, second: str) -> bool:
    return bool(first) and get_label_key(first) == get_label_key(second)
