"""Field extraction with the user's gold values."""

from dataclasses import dataclass, replace
from pathlib import Path

from endow_exp.core.dataset import Dataset, Instance
from endow_exp.task.datasets.gold_table import GoldTableTask
from endow_exp.task.datasets.gold_values import GoldValue, resolve_gold_values
from endow_exp.task.extraction import ExtractionTask
from endow_exp.task.table.rows import Row
from endow_exp.text.field_values import is_absence_marker
from endow_exp.text.spoken_text import normalize_whitespace


@dataclass(kw_only=True)
class TabularExtractionTask(GoldTableTask, ExtractionTask):
    component_id = "Extract"

    def load_dataset(self, path: Path) -> Dataset:
        gold_rows = self.read_gold_rows(path, list(self.definitions))
        rows = [row for _, row in gold_rows]
        references_by_field = {name: self._read_references(name, rows) for name in self.definitions}
        conversations = []
        for index, (conversation, _) in enumerate(gold_rows):
            instances = tuple(
                Instance(f"{conversation.id}#{name}", references[index], name)
                for name, references in references_by_field.items()
            )
            conversations.append(replace(conversation, instances=instances))
        return Dataset(tuple(conversations))

    def _read_references(self, name: str, rows: list[Row]) -> list[tuple[str, ...]]:
        """Return the references of the field `name` in each row. An absent value has none."""
        definition, reader = self.definitions[name], self.column_reader
        values = [GoldValue(normalize_whitespace(reader.read_text(row, name)), row.origin) for row in rows]
        present_values = [value for value in values if not is_absence_marker(value.text, definition.choices)]
        references = resolve_gold_values(name, definition, present_values, self.matcher)
        return [(references[value.text],) if value.text in references else () for value in values]
