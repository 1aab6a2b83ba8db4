"""Tasks: each loads a dataset, and has a model answer its instances."""

from endow_exp.core.dataset import Conversation, ConversationTranscript, Dataset, Instance, Utterance
from endow_exp.core.generation import Answer, ModelClient, Prompt
from endow_exp.task.base import Task

__all__ = [
    "Answer",
    "Conversation",
    "ConversationTranscript",
    "Dataset",
    "Instance",
    "ModelClient",
    "Prompt",
    "Task",
    "Utterance",
]
