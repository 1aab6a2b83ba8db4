"""Language model backends: local weights and OpenAI-compatible APIs."""

from endow_exp.core.errors import Failure
from endow_exp.core.generation import Completion, Prompt
from endow_exp.model.base import LanguageModel

__all__ = ["Completion", "Failure", "LanguageModel", "Prompt"]
