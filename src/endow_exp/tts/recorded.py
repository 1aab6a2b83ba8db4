"""Recorded audio from the dataset, which replaces the TTS stage."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from endow_exp.core import audio
from endow_exp.core.audio import Audio
from endow_exp.core.component import Component
from endow_exp.core.dataset import Conversation, Dataset, Recording, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.core.name_lists import format_names

MAX_CLIP_SECONDS = 24 * 3600
_END_TOLERANCE_SECONDS = 0.1
"""End times are often rounded up."""


class Track(NamedTuple):
    """A file or channel that spans many utterances, at unknown times."""

    recording: Recording
    speaker: str
    """The label of its only speaker, or "" if it may hold several."""


@dataclass
class RecordedAudio(Component):
    component_id = "Recorded"

    path: str | list[str] | None = None
    """A directory with an audio file for each conversation, or a list with one such directory for each speaker."""
    channels: Literal["mix", "separate"] = "mix"
    """Whether a file's channels are averaged, or each holds one speaker."""

    cache_excluded_fields: ClassVar = ("path",)
    implicit_settings: ClassVar[Mapping[str, object]] = {"channels": "mix"}

    def check(self) -> None:
        for directory in self._directories:
            if not directory.is_dir():
                raise EndowError(
                    f"tts.path: {directory} is not a directory; give one with a file for each conversation"
                )

    def check_dataset(self, dataset: Dataset) -> None:
        for directory, files in self._files_by_directory.items():
            if missing_ids := [item.id for item in dataset.conversations if item.id not in files]:
                raise EndowError(
                    f"tts.path: {directory} has no audio file for {format_names(missing_ids)}; "
                    "name each file after its conversation, or remove the conversation from task.path"
                )
        if not self.path and not any(utterance.recording for utterance in dataset.utterances):
            raise EndowError(
                "tts=recorded needs an audio column in task.path; add it, or set task.columns.audio or tts.path"
            )
        if not self.path:
            _check_shared_files(dataset)
        for conversation in dataset.conversations:
            if not self.path:
                for utterance in conversation.utterances:
                    self._check_utterance(utterance)
            for track in self.find_tracks(conversation):
                resolve_time_range(track.recording)

    def find_tracks(self, conversation: Conversation) -> list[Track]:
        """Return the whole recordings of `conversation`, or no track if each utterance has its own clip."""
        speakers_by_path = self._find_whole_files(conversation)
        if self.channels == "mix":
            return [Track(Recording(path, None, None), speaker) for path, speaker in speakers_by_path.items()]
        if len(speakers_by_path) != 1:
            raise EndowError(
                f"tts.channels=separate needs one audio file for conversation {conversation.id}, without start and "
                "end; give one, or set tts.channels=mix"
            )
        (path,) = speakers_by_path
        channel_count = audio.count_channels(path)
        if channel_count == 1:
            raise EndowError(f"{path} has one channel; export it with one for each speaker, or set tts.channels=mix")
        return [Track(Recording(path, None, None, index), f"channel {index + 1}") for index in range(channel_count)]

    def compute_digest(self, recording: Recording) -> str:
        """Return the digest that identifies the samples of `recording` in cache keys."""
        return audio.qualify_digest(recording.compute_digest(), recording.path, recording.end)

    def get_duration(self, recording: Recording) -> float:
        start, end = resolve_time_range(recording)
        return end - start

    def load_audio(self, recording: Recording) -> Audio:
        return audio.read_audio(recording.path, recording.start, recording.end, recording.channel)

    @property
    def _directories(self) -> list[Path]:
        names = [self.path] if isinstance(self.path, str) else self.path or []
        return [Path(name).expanduser() for name in names]

    @cached_property
    def _files_by_directory(self) -> dict[Path, dict[str, Path]]:
        return {directory: audio.index_audio_files(directory) for directory in self._directories}

    def _check_utterance(self, utterance: Utterance) -> None:
        if utterance.recording is None:
            raise EndowError(f"{utterance.origin} names no audio file; fill it in, or remove the row")
        try:
            resolve_time_range(utterance.recording)
        except EndowError as error:
            raise EndowError(f"{utterance.origin}: {error}") from error

    def _find_whole_files(self, conversation: Conversation) -> dict[Path, str]:
        """Return the speaker label of each file that spans several utterances."""
        if self.path:
            has_speaker_files = len(self._files_by_directory) > 1
            return {
                files[conversation.id]: _name_speaker(directory, self._directories) if has_speaker_files else ""
                for directory, files in self._files_by_directory.items()
            }
        utterances_by_path: dict[Path, list[Utterance]] = {}
        for utterance in conversation.utterances:
            recording = utterance.recording
            if recording is None or recording.start is not None or recording.end is not None:
                return {}
            utterances_by_path.setdefault(recording.path, []).append(utterance)
        # Rows that repeat both a file and its text reuse one clip.
        spans_utterances = any(len({item.text for item in items}) > 1 for items in utterances_by_path.values())
        if not spans_utterances and self.channels == "mix":
            return {}
        speakers = {(path, item.speaker) for path, items in utterances_by_path.items() for item in items}
        has_speaker_files = 1 < len(utterances_by_path) == len(speakers) == len({speaker for _, speaker in speakers})
        return {path: items[0].speaker if has_speaker_files else "" for path, items in utterances_by_path.items()}


def resolve_time_range(recording: Recording) -> tuple[float, float]:
    """Return the validated start and end of `recording`, in seconds."""
    file_duration = audio.get_duration(recording.path)
    start = recording.start or 0.0
    end = file_duration if recording.end is None else recording.end
    if not start < min(end, file_duration) or end > file_duration + _END_TOLERANCE_SECONDS:
        raise EndowError(
            f"{start:g} to {end:g} s is not within the {file_duration:.1f} s of {recording.path}; correct start and end"
        )
    if end - start > MAX_CLIP_SECONDS:
        raise EndowError(f"{recording.path} is over {MAX_CLIP_SECONDS // 3600} hours long; split it")
    return start, min(end, file_duration)


def _check_shared_files(dataset: Dataset) -> None:
    """A whole file cannot be the audio of two conversations whose texts differ."""
    first_conversations: dict[Path, Conversation] = {}
    for conversation in dataset.conversations:
        for utterance in conversation.utterances:
            recording = utterance.recording
            if recording is None or recording.start is not None or recording.end is not None:
                continue
            first = first_conversations.setdefault(recording.path, conversation)
            if first is not conversation and all(item.text != utterance.text for item in first.utterances):
                raise EndowError(
                    f"{utterance.origin}: {recording.path} is also the audio of conversation {first.id}, with another "
                    "text; give start and end, or give its rows one value in a conversation column"
                )


def _name_speaker(directory: Path, directories: list[Path]) -> str:
    """Return the directory's name, or its position if names repeat."""
    if len({item.name for item in directories}) == len(directories):
        return directory.name
    return f"channel {directories.index(directory) + 1}"
