"""The Gridspace-Stanford Harper Valley corpus: acted bank calls, each with the caller's task and its values."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from endow_exp.core import audio
from endow_exp.core.dataset import Conversation, Dataset, Instance, Recording, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.core.files import list_files, parse_json, read_text
from endow_exp.task.base import Task
from endow_exp.task.classification import ClassificationTask
from endow_exp.task.datasets.schema_errors import translate_schema_errors
from endow_exp.task.git_downloads import SparseCheckout
from endow_exp.text.spoken_text import has_word, remove_markers, strip_annotations
from endow_exp.transcript_formats.harper_valley import parse_harper_valley
from endow_exp.transcript_formats.parsing import report_format_errors
from endow_exp.tts.recorded import RecordedAudio

_SYSTEM_NAME = "machine"
_SPEAKERS = ("agent", "caller")
_AUDIO_SUFFIXES = (".wav", ".flac")
_MIN_CLIP_SECONDS = 0.01


@dataclass(kw_only=True)
class HarperValleyCorpus(Task):
    audio_only: bool = False
    """Whether to select only the calls whose recordings are in `path`. Every upstream call has recordings."""
    tts_class: str = ""
    """The job's `tts._target_`. Recordings are downloaded and opened only for `RecordedAudio`."""

    cache_excluded_fields: ClassVar[tuple[str, ...]] = (*Task.cache_excluded_fields, "audio_only", "tts_class")

    @abstractmethod
    def build_instances(self, call_id: str, intent: str, values: dict[str, str]) -> tuple[Instance, ...]:
        """Return the instances of a call whose caller was assigned the task `intent` with `values`."""

    def locate_data(self) -> Path:
        if self.path or not self.source:
            path = super().locate_data()
            return path / "data" if (path / "data" / "transcript").is_dir() else path
        checkout = SparseCheckout(**self.source)
        checkout.download_paths(["data/transcript", "data/metadata"])
        return checkout.directory / "data"

    def load_dataset(self, path: Path) -> Dataset:
        if not (path / "transcript").is_dir():
            raise EndowError(f"{path} has no transcript directory; set task.path to the corpus's data directory")
        files = list_files(path / "transcript", ".json")
        if self.audio_only and self.path:
            files = [file for file in files if _has_recordings(path, file.stem)]
            if not files:
                raise EndowError(f"{path / 'audio'} has no call's recordings; add them, or set task.audio_only=false")
        return Dataset(tuple(self._read_call(file, path) for file in files))

    @cached_property
    def dataset(self) -> Dataset:
        dataset = super().dataset
        if self.tts_class.rpartition(".")[2] != RecordedAudio.__name__:
            return dataset
        calls = dataset.conversations
        if not self.path and self.source:
            paths = [f"data/audio/{speaker}/{call.id}.wav" for call in calls for speaker in _SPEAKERS]
            SparseCheckout(**self.source).download_paths(paths)
        directory = self.locate_data()
        for call in calls:
            if not _has_recordings(directory, call.id):
                raise EndowError(
                    f"{directory / 'audio'} lacks the recordings of call {call.id}; "
                    "set task.audio_only=true to select the calls that have them"
                )
        calls = tuple(replace(call, utterances=tuple(map(_clamp_recording, call.utterances))) for call in calls)
        return replace(dataset, conversations=calls)

    def _read_call(self, file: Path, directory: Path) -> Conversation:
        metadata_file = directory / "metadata" / file.name
        with translate_schema_errors("Harper Valley", metadata_file):
            assignment = parse_json(read_text(metadata_file, "utf-8"), metadata_file)["tasks"][0]
            values = {name: str(value) for name, value in assignment.items()}
            intent = values.pop("task_type")
        instances = self.build_instances(file.stem, intent, values)
        return Conversation(file.stem, _read_utterances(file, directory), instances, {"intent": intent})


@dataclass(kw_only=True)
class HarperValleyIntentTask(HarperValleyCorpus, ClassificationTask):
    component_id = "HarperValley"
    implicit_settings: ClassVar = ClassificationTask.implicit_settings

    def build_instances(self, call_id: str, intent: str, values: dict[str, str]) -> tuple[Instance, ...]:
        if intent not in self.labels:
            raise EndowError(f"call {call_id} has the task '{intent}'; add it to task.labels")
        return (Instance(call_id, (intent,)),)

    def load_dataset(self, path: Path) -> Dataset:
        return replace(super().load_dataset(path), labels=tuple(self.labels))


def _read_utterances(file: Path, directory: Path) -> tuple[Utterance, ...]:
    """A turn in which both transcripts have only markers, such as [noise], is omitted."""
    document = parse_json(read_text(file, "utf-8"), file)
    with report_format_errors(file, "Harper Valley JSON"):
        references = parse_harper_valley(document, use_machine_text=False)
        hypotheses = parse_harper_valley(document, use_machine_text=True)
    audio_files = {speaker: _locate_audio_file(directory, speaker, file.stem) for speaker in _SPEAKERS}
    utterances = []
    for index, (reference, hypothesis) in enumerate(zip(references, hypotheses, strict=True)):
        if not has_word(remove_markers(f"{reference.text} {hypothesis.text}")):
            continue
        origin = f"{file}, turn {index + 1}"
        if reference.speaker not in audio_files:
            raise EndowError(f"{origin} has the speaker_role '{reference.speaker}'; expected agent or caller")
        recording = Recording(audio_files[reference.speaker], reference.start, reference.end)
        text = strip_annotations(reference.text)
        utterances.append(Utterance(index, reference.speaker, text, recording, {_SYSTEM_NAME: hypothesis.text}, origin))
    return tuple(utterances)


def _locate_audio_file(directory: Path, speaker: str, call_id: str) -> Path:
    """Return the file that exists, or else the path that upstream's file is downloaded to."""
    candidates = [directory / "audio" / speaker / f"{call_id}{suffix}" for suffix in _AUDIO_SUFFIXES]
    return next(filter(Path.exists, candidates), candidates[0])


def _has_recordings(directory: Path, call_id: str) -> bool:
    return all(_locate_audio_file(directory, speaker, call_id).exists() for speaker in _SPEAKERS)


def _clamp_recording(utterance: Utterance) -> Utterance:
    """Some recordings end before the speaker's last turn does."""
    recording = utterance.recording
    assert recording is not None
    file_duration = audio.get_duration(recording.path)
    start = min(recording.start or 0.0, file_duration - _MIN_CLIP_SECONDS)
    end = min(max(recording.end or 0.0, start + _MIN_CLIP_SECONDS), file_duration)
    return replace(utterance, recording=replace(recording, start=start, end=end))
