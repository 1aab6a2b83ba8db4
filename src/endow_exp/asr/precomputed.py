"""Precomputed ASR transcripts, from table columns or from files, which replace the TTS, noise and ASR stages."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from endow_exp.core.component import Component
from endow_exp.core.dataset import REFERENCE, Conversation, Dataset, UtteranceTexts
from endow_exp.core.errors import EndowError, ErrorCollector
from endow_exp.core.hashing import compute_digest
from endow_exp.core.name_lists import format_names
from endow_exp.core.transcript import Segment
from endow_exp.text.row_misalignment import detect_row_misalignment
from endow_exp.transcript_formats import read_transcript_directory

logger = logging.getLogger(__name__)

type SegmentsByConversation = dict[str, list[Segment]]


@dataclass
class PrecomputedTranscripts(Component):
    component_id = "Given"

    systems: dict[str, str] = field(default_factory=dict)
    """The directory or file of each system's transcripts, by system name."""
    rows: Literal["check", "realign", "keep"] = "check"
    """Whether misaligned `asr:NAME` cells are an error, are aligned to the whole conversation, or are scored as they are."""

    cache_excluded_fields: ClassVar = ("systems",)
    implicit_settings: ClassVar[Mapping[str, object]] = {"rows": "check"}

    def check(self) -> None:
        for name in self.systems:
            if name.strip() in ("", REFERENCE):
                raise EndowError(f"a system in asr.systems needs a name other than '{name}'; rename it")

    def provenance(self) -> dict[str, Any]:
        digests = {name: compute_digest(transcripts) for name, transcripts in self.file_transcripts.items()}
        return {"transcripts": digests} if digests else {}

    @cached_property
    def file_transcripts(self) -> dict[str, SegmentsByConversation]:
        """The transcripts of each of `systems`, in their own segmentation."""
        errors = ErrorCollector()
        transcripts = {}
        for name, path in self.systems.items():
            with errors.capture_errors():
                transcripts[name] = read_transcript_directory(Path(path).expanduser(), "hypothesis")
        errors.raise_errors()
        return transcripts

    def check_dataset(self, dataset: Dataset) -> None:
        # The jobs of a sweep share this component, so each dataset is checked and reported on once.
        if dataset.digest in self._checked_digests:
            return
        column_names = dataset.utterances[0].precomputed_transcripts
        if not column_names and not self.systems:
            raise EndowError(
                "asr=given needs columns named asr:NAME in task.path, or asr.systems; "
                "add a column for each system, or '+asr.systems={NAME: PATH}'"
            )
        if REFERENCE in column_names or "" in column_names:
            raise EndowError(f"a column asr:NAME needs a name other than '{REFERENCE}'; rename it")
        errors = ErrorCollector()
        for name in self.systems:
            with errors.capture_errors():
                self._check_files(name, dataset)
        for name in column_names:
            with errors.capture_errors():
                self._check_column(name, dataset)
        errors.raise_errors()
        self._checked_digests.add(dataset.digest)

    def get_column_texts(self, dataset: Dataset) -> dict[str, UtteranceTexts]:
        """Return the cells of each `asr:NAME` column, by system name."""
        return {
            name: [utterance.precomputed_transcripts[name] for utterance in dataset.utterances]
            for name in dataset.utterances[0].precomputed_transcripts
        }

    @cached_property
    def _checked_digests(self) -> set[str]:
        return set()

    def _check_files(self, name: str, dataset: Dataset) -> None:
        transcripts, location = self.file_transcripts[name], f"asr.systems.{name} ({self.systems[name]})"
        conversation_ids = [conversation.id for conversation in dataset.conversations]
        extra_ids = sorted(transcripts.keys() - dataset.source_ids - set(conversation_ids))
        if missing_ids := [item for item in conversation_ids if item not in transcripts]:
            extra_note = f", and no reference matches its {format_names(extra_ids)}" if extra_ids else ""
            raise EndowError(
                f"{location} has no transcript of {format_names(missing_ids)}{extra_note}; "
                "name each file after its conversation, or remove the conversation from task.path"
            )
        if extra_ids:
            logger.warning("%s: task.path has no reference for %s; not scored", location, format_names(extra_ids))
        if empty_ids := [item for item in conversation_ids if not transcripts[item]]:
            logger.warning("%s: no words in %s; scored as deletions", location, format_names(empty_ids))

    def _check_column(self, name: str, dataset: Dataset) -> None:
        if name in self.systems:
            raise EndowError(f"'{name}' is both in asr.systems and a column asr:{name}; rename one")
        if self.rows == "check":
            for conversation in dataset.conversations:
                _check_row_alignment(name, conversation)


def _check_row_alignment(system: str, conversation: Conversation) -> None:
    utterances = conversation.utterances
    if len(utterances) == 1:
        return
    hypotheses = [utterance.precomputed_transcripts[system] for utterance in utterances]
    if misalignment := detect_row_misalignment([utterance.text for utterance in utterances], hypotheses):
        raise EndowError(
            f"{utterances[misalignment.row_index].origin}: asr:{system} is not aligned with the reference's rows "
            f"(conversation {conversation.id} has a WER of {misalignment.row_wer:.2f} by row, and "
            f"{misalignment.conversation_wer:.2f} as a whole); set asr.rows=realign"
        )
