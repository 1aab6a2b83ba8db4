"""The dataset of a job as JSON-serializable rows. It loads no model, and so needs no key or weights."""

from collections.abc import Iterator
from typing import Any, cast

from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.config.component_loader import load_component, resolve_target
from endow_exp.core.component import Component
from endow_exp.core.dataset import Conversation, Dataset, Instance, Utterance
from endow_exp.task.base import Task
from endow_exp.task.disfluency.json_format import serialize_turn
from endow_exp.task.disfluency.task import DisfluencyTask
from endow_exp.text.spoken_text import remove_markers
from endow_exp.tts.recorded import RecordedAudio

type Row = dict[str, Any]


def export_dataset(config: dict[str, Any]) -> Iterator[Row]:
    """Return a row for each conversation of the resolved `config`, or for each turn of a disfluency task."""
    task = load_component("task", config["task"])
    if isinstance(task, DisfluencyTask):
        return map(serialize_turn, task.dataset.turns)
    assert isinstance(task, Task), "load_component returns a base class of the group"
    # Recordings and transcripts are input data, so they are validated. No synthesizer or recognizer is loaded.
    transcripts = _load_input_component(config, "asr", PrecomputedTranscripts, task.dataset)
    recordings = _load_input_component(config, "tts", RecordedAudio, task.dataset)
    return (_serialize_conversation(item, transcripts, recordings) for item in task.dataset.conversations)


def _load_input_component[T: Component](
    config: dict[str, Any], group: str, component_class: type[T], dataset: Dataset
) -> T | None:
    """Return the checked component of `group`, or None if it has another class."""
    if resolve_target(config[group]["_target_"]) is not component_class:
        return None
    component = load_component(group, config[group])
    component.check_dataset(dataset)
    return cast(T, component)


def _serialize_conversation(
    conversation: Conversation, transcripts: PrecomputedTranscripts | None, recordings: RecordedAudio | None
) -> Row:
    tracks = recordings.find_tracks(conversation) if recordings else []
    systems = transcripts.file_transcripts if transcripts else {}
    optional_values = {
        "metadata": conversation.metadata,
        "audio": [
            {"path": str(recording.path), "channel": recording.channel, "speaker": speaker}
            for recording, speaker in tracks
        ],
        "systems": {name: [item._asdict() for item in segments[conversation.id]] for name, segments in systems.items()},
    }
    return {
        "id": conversation.id,
        "utterances": [_serialize_utterance(utterance) for utterance in conversation.utterances],
        "instances": [_serialize_instance(instance) for instance in conversation.instances],
        **{key: value for key, value in optional_values.items() if value},
    }


def _serialize_utterance(utterance: Utterance) -> Row:
    row: Row = {"speaker": utterance.speaker, "text": utterance.text}
    if recording := utterance.recording:
        row |= {"audio": str(recording.path), "start": recording.start, "end": recording.end}
    if utterance.start is not None:
        row |= {"start": utterance.start, "end": utterance.end}
    if utterance.entities:
        text = remove_markers(utterance.text)
        row["entities"] = [{"text": text[start:end], "class": name} for start, end, name in utterance.entities]
    if utterance.metadata:
        row["metadata"] = utterance.metadata
    return row | {f"asr:{system}": text for system, text in utterance.precomputed_transcripts.items()}


def _serialize_instance(instance: Instance) -> Row:
    if instance.utterance is None:
        return {"id": instance.id, "query": instance.query, "golds": instance.references}
    return {"id": instance.id, "utterance": instance.utterance, "golds": instance.references}
