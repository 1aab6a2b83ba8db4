"""Contextual biasing: the terms of `asr.hotwords`, and the prompt that gives them to Whisper."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from endow_exp.asr.base import SpeechRecognizer
from endow_exp.core.errors import EndowError
from endow_exp.text.term_list import read_terms

WHISPER_CONTEXT_LENGTH = 448
MAX_WHISPER_PROMPT_TOKENS = WHISPER_CONTEXT_LENGTH // 2 - 1


@dataclass
class HotwordRecognizer(SpeechRecognizer):
    """A recognizer whose cache identity holds the terms of the file `hotwords`, and not its path."""

    hotwords: str | None = field(default=None, kw_only=True)
    """A text file with one term on each line."""

    implicit_settings: ClassVar[Mapping[str, object]] = {"hotwords": None}

    def __post_init__(self) -> None:
        self._terms: list[str] | None = None

    def get_listed_terms(self) -> list[str]:
        """Return the terms. The file is read once, so an edit during a run cannot invalidate the cache identity."""
        if self._terms is None:
            self._terms = read_terms(self.hotwords, "asr.hotwords") if self.hotwords else []
        return self._terms

    def get_cache_identity(self) -> dict[str, Any]:
        identity = super().get_cache_identity()
        identity.pop("hotwords", None)
        if self.get_listed_terms():
            identity["hotwords"] = self.get_listed_terms()
        return identity

    def get_hotword_prompt(self) -> str:
        return ", ".join(self.get_listed_terms())

    def encode_hotword_prompt(self, tokenize: Callable[[str], list[int]]) -> list[int]:
        """Return the token ids of Whisper's previous-text prompt, without its start token."""
        token_ids = tokenize(" " + self.get_hotword_prompt())
        self.check_whisper_prompt_length(len(token_ids))
        return token_ids

    def check_whisper_prompt_length(self, token_count: int) -> None:
        if token_count > MAX_WHISPER_PROMPT_TOKENS:
            raise EndowError(
                f"the {len(self.get_listed_terms())} terms of asr.hotwords={self.hotwords} need {token_count} tokens, but "
                f"Whisper's prompt holds {MAX_WHISPER_PROMPT_TOKENS}; keep only the most important terms"
            )

    def __getstate__(self) -> dict[str, Any]:
        # A worker on another machine may not have the file.
        return {**super().__getstate__(), "_terms": self.get_listed_terms()}
