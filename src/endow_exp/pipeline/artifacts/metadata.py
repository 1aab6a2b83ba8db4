"""The attributes of each instance that results can be sliced by."""

from collections.abc import Iterator

from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import Conversation, Dataset, Instance
from endow_exp.pipeline.audio_sources import assign_voices
from endow_exp.records.writer import Row
from endow_exp.tts.base import SpeechSynthesizer


def generate_metadata_rows(job: CurveJob, dataset: Dataset) -> Iterator[Row]:
    synthesizer = job.components.get("tts")
    for conversation in dataset.conversations:
        voices = assign_voices(conversation, synthesizer.voices) if isinstance(synthesizer, SpeechSynthesizer) else {}
        utterance_values = [
            _drop_empty_values({"speaker": utterance.speaker, "voice": voices.get(utterance.speaker, "")})
            | _drop_empty_values(utterance.metadata)
            for utterance in conversation.utterances
        ]
        shared_values = _get_shared_values(utterance_values)
        for instance in conversation.instances:
            values = shared_values if instance.utterance is None else utterance_values[instance.utterance]
            yield _build_row(conversation, instance, values)


def _build_row(conversation: Conversation, instance: Instance, values: dict[str, str]) -> Row:
    values = values | _drop_empty_values(conversation.metadata)
    return {"conversation": conversation.id, "instance": instance.id, "values": values}


def _get_shared_values(utterance_values: list[dict[str, str]]) -> dict[str, str]:
    """Return the columns that have one value in a conversation. A table may give it on the first row only."""
    values_by_column: dict[str, set[str]] = {}
    for values in utterance_values:
        for column, value in values.items():
            values_by_column.setdefault(column, set()).add(value)
    return {column: values.pop() for column, values in values_by_column.items() if len(values) == 1}


def _drop_empty_values(values: dict[str, str]) -> dict[str, str]:
    return {column: value for column, value in values.items() if value}
