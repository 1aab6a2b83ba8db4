"""MRDA: dialogue acts of the first and last utterances of each meeting."""

from dataclasses import dataclass
from pathlib import Path

from endow_exp.core.dataset import Conversation, Dataset, Instance, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.core.files import list_files, read_text
from endow_exp.task.classification import ClassificationTask
from endow_exp.text.spoken_text import strip_annotations


@dataclass(kw_only=True)
class MRDATask(ClassificationTask):
    component_id = "MRDA"

    edge: int = 50
    """The number of utterances to load from each end of a meeting."""

    def load_dataset(self, path: Path) -> Dataset:
        meetings = [self._read_meeting(file) for file in list_files(path, ".txt")]
        return Dataset(tuple(meetings), tuple(self.labels))

    def _read_meeting(self, file: Path) -> Conversation:
        lines = [(number, line) for number, line in enumerate(read_text(file).split("\n"), 1) if line.strip()]
        utterances: list[Utterance] = []
        instances = []
        for index, (line_number, line) in enumerate(lines):
            if self.edge <= index < len(lines) - self.edge:
                continue
            match line.strip().split("|"):
                case [speaker, text, _, label, _] if label in self.labels:
                    instances.append(Instance(f"{file.stem}#{index}", (label,), utterance=len(utterances)))
                    utterances.append(Utterance(index, speaker, strip_annotations(text)))
                case _:
                    raise EndowError(
                        f"{file}, line {line_number}: expected speaker|text|basic|general|full; correct task.path"
                    )
        return Conversation(file.stem, tuple(utterances), tuple(instances))
