"""Reads utterances from a table that has one in each row."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from endow_exp.core.dataset import Recording, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.task.base import check_utterance_length
from endow_exp.task.datasets.column_reader import HYPOTHESIS_PREFIX, ColumnReader, read_metadata
from endow_exp.task.table.rows import Row, Table
from endow_exp.text.spoken_text import normalize_whitespace, strip_annotations

_OPTIONAL_COLUMNS = ("conversation", "speaker", "audio", "start", "end")


class UtteranceRow(NamedTuple):
    utterance: Utterance
    row: Row


def read_utterance_rows(
    path: Path, reader: ColumnReader, is_labeled: bool, has_row_instances: bool = False
) -> dict[str, list[UtteranceRow]]:
    """Read the utterances of each conversation.

    Args:
        path: The table.
        reader: Maps column names to the table's headings.
        is_labeled: Whether each row has a label. Without a conversation column, each labeled row is a conversation,
            and unlabeled rows together form one.
        has_row_instances: Whether unlabeled rows are also separate conversations, unless they share a recording.

    Returns:
        The utterances with their rows, by conversation id, in the order of the table.
    """
    required_columns = ("text", "label") if is_labeled else ("text",)
    table = reader.load_table(path, required_columns, _OPTIONAL_COLUMNS)
    extra_columns = reader.list_extra_columns(table, (*required_columns, *_OPTIONAL_COLUMNS))
    systems = _list_asr_systems(table)
    has_conversation_ids = reader.has_column(table, "conversation")
    conversations: defaultdict[str, list[UtteranceRow]] = defaultdict(list)
    for row_number, row in enumerate(table.rows, 1):
        if has_conversation_ids:
            conversation_id = reader.read_text(row, "conversation", is_required=True)
        elif is_labeled:
            conversation_id = str(row_number)
        elif has_row_instances:
            conversation_id = reader.read_text(row, "audio") or str(row_number)
        else:
            conversation_id = "1"
        hypotheses = {system: reader.read_hypothesis(row, system) for system in systems}
        speaker = normalize_whitespace(reader.read_text(row, "speaker"))
        recording = _read_recording(row, reader, path.parent)
        # An empty reference is valid where ASR may have output for it: those words are insertions.
        may_have_insertions = recording or any(hypotheses.values()) or (has_conversation_ids and systems)
        reference = reader.read_text(row, "text", is_required=is_labeled and not may_have_insertions)
        for text in (reference, *hypotheses.values()):
            check_utterance_length(text, row.origin)
        index = len(conversations[conversation_id])
        metadata = read_metadata(row, extra_columns)
        utterance = Utterance(index, speaker, strip_annotations(reference), recording, hypotheses, row.origin, metadata)
        conversations[conversation_id].append(UtteranceRow(utterance, row))
    if not any(reader.read_text(row, "text") for row in table.rows):
        raise EndowError(f"{path}: the text column is empty; fill it in, or set task.columns.text")
    return conversations


def _list_asr_systems(table: Table) -> list[str]:
    headings = [heading for key, heading in table.columns.items() if key.startswith(HYPOTHESIS_PREFIX)]
    return [heading.partition(":")[2].strip() for heading in headings]


def _read_recording(row: Row, reader: ColumnReader, table_directory: Path) -> Recording | None:
    file_name = reader.read_text(row, "audio")
    if not file_name:
        return None
    start, end = reader.read_seconds(row, "start"), reader.read_seconds(row, "end")
    return Recording(table_directory / Path(file_name.replace("\\", "/")).expanduser(), start, end)
