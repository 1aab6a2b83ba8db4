"""The task that measures error rates only."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from endow_exp.core.dataset import ConversationTranscript, Dataset, Instance
from endow_exp.core.generation import Answer, ModelClient
from endow_exp.task.datasets.user_data import UserDataTask


@dataclass(kw_only=True)
class TranscriptionTask(UserDataTask):
    """Each conversation is one instance, which `WordAccuracy` scores by its edit counts."""

    component_id = "Transcription"
    kind = "transcript"
    uses_model = False

    prompt: str = ""
    max_tokens: int = 0

    def load_dataset(self, path: Path) -> Dataset:
        conversations = (conversation for conversation, _ in self.read_conversations(path, has_row_instances=True))
        return Dataset(tuple(replace(item, instances=(Instance(item.id, ()),)) for item in conversations))

    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        return [[Answer("")] for _ in transcripts]
