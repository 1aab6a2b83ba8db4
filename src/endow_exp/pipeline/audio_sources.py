"""Audio sources: the clips of a dataset, synthesized by the TTS stage or read from recordings."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from types import MappingProxyType
from typing import NamedTuple

from endow_exp.cache.codecs import Codec, create_json_codec
from endow_exp.config.job_config import JobConfig
from endow_exp.core.audio import Audio
from endow_exp.core.dataset import Conversation, Dataset, Recording, Utterance
from endow_exp.core.hashing import compute_digest, get_library_identity
from endow_exp.core.transcript import Segment
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import BatchFunctions, FunctionStage, Stage
from endow_exp.noise.base import ClipSeed
from endow_exp.pipeline.dry_run import PLACEHOLDER_AUDIO
from endow_exp.pipeline.recording_pieces import split_tracks
from endow_exp.text.expansion import expand_written_forms
from endow_exp.text.spoken_text import split_for_synthesis
from endow_exp.tts.base import SpeechSynthesizer, SynthesisRequest
from endow_exp.tts.recorded import RecordedAudio, Track

_MAX_UNSPLIT_SECONDS = 20 * 60
"""A longer recording of one utterance is loaded in pieces."""


class Clip(NamedTuple):
    """A piece of an utterance that is transcribed as one unit."""

    seed: ClipSeed
    text: str
    content_digest: str
    """Identifies the audio in cache keys, so that looking up a transcription loads no audio."""


class AudioSource(ABC):
    clips_by_utterance: list[list[Clip]]
    """For each of `Dataset.utterances`. An utterance without words has no synthesized clips."""
    piece_segments: Mapping[Clip, Segment] = MappingProxyType({})
    """The speaker and times of each piece of a whole recording. A conversation's first utterance has all its pieces."""

    @abstractmethod
    def load_audio(self, clips: Sequence[Clip]) -> list[Audio]: ...

    @abstractmethod
    def get_duration(self, clip: Clip) -> float:
        """Return the duration in seconds of a clip that has been passed to `prepare_clips`."""

    def prepare_clips(self, clips: Sequence[Clip]) -> None:
        """Do the expensive part of `load_audio` in advance."""
        return


def create_audio_source(
    tts: SpeechSynthesizer | RecordedAudio, dataset: Dataset, config: JobConfig, executor: Executor
) -> AudioSource:
    if isinstance(tts, RecordedAudio):
        return RecordedAudioSource(tts, dataset, config.seed, executor)
    return SynthesizedAudioSource(tts, dataset, config, executor)


class RecordedAudioSource(AudioSource):
    def __init__(self, reader: RecordedAudio, dataset: Dataset, seed: int, executor: Executor) -> None:
        self._reader = reader
        self._seed = seed
        self._executor = executor
        self._recordings: dict[Clip, Recording] = {}
        self.clips_by_utterance = []
        piece_segments: dict[Clip, Segment] = {}
        self.piece_segments = piece_segments
        for conversation in dataset.conversations:
            if tracks := reader.find_tracks(conversation):
                # A silent call has no pieces, and so an empty hypothesis.
                pieces = split_tracks(tracks, executor)
                clips = self._create_clips(conversation.id, conversation.utterances, pieces)
                for clip, (recording, speaker) in zip(clips, pieces, strict=True):
                    piece_segments[clip] = Segment(speaker, "", recording.start, recording.end)
                self.clips_by_utterance += [clips, *([] for _ in conversation.utterances[1:])]
            else:
                for utterance in conversation.utterances:
                    pieces = self._split_utterance(utterance)
                    self.clips_by_utterance.append(self._create_clips(conversation.id, [utterance], pieces))

    def _split_utterance(self, utterance: Utterance) -> list[Track]:
        assert utterance.recording, "RecordedAudio.check_dataset requires a recording for each utterance"
        tracks = [Track(utterance.recording, "")]
        if self._reader.get_duration(utterance.recording) > _MAX_UNSPLIT_SECONDS:
            return split_tracks(tracks, self._executor)
        return tracks

    def _create_clips(self, conversation_id: str, utterances: Sequence[Utterance], pieces: list[Track]) -> list[Clip]:
        """Each clip gets an equal part of the words, from which a dry run estimates its transcription."""
        words = [word for utterance in utterances for word in utterance.text.split()]
        clips = []
        for index, (recording, _) in enumerate(pieces):
            text = " ".join(words[index * len(words) // len(pieces) : (index + 1) * len(words) // len(pieces)])
            clip_seed = self._seed, conversation_id, utterances[0].index, index
            clips.append(Clip(clip_seed, text, self._reader.compute_digest(recording)))
            self._recordings[clips[-1]] = recording
        return clips

    def load_audio(self, clips: Sequence[Clip]) -> list[Audio]:
        return [self._reader.load_audio(self._recordings[clip]) for clip in clips]

    def get_duration(self, clip: Clip) -> float:
        return self._reader.get_duration(self._recordings[clip])


class SynthesizedAudioSource(AudioSource):
    def __init__(self, synthesizer: SpeechSynthesizer, dataset: Dataset, config: JobConfig, executor: Executor) -> None:
        self._synthesizer = synthesizer
        self._executor = executor
        self._stage = _SynthesisStage(synthesizer)
        self._requests: dict[Clip, SynthesisRequest] = {}
        self._durations: dict[SynthesisRequest, float] = {}
        self.clips_by_utterance = []
        pieces_by_utterance = iter(_split_into_pieces(dataset.reference, config, executor))
        for conversation in dataset.conversations:
            voices = assign_voices(conversation, synthesizer.voices)
            for utterance in conversation.utterances:
                clips = []
                for piece_index, text in enumerate(next(pieces_by_utterance)):
                    request = SynthesisRequest(voices[utterance.speaker], text)
                    clip_seed = config.seed, conversation.id, utterance.index, piece_index
                    clips.append(Clip(clip_seed, text, self._stage.get_key(request)))
                    self._requests[clips[-1]] = request
                self.clips_by_utterance.append(clips)

    def prepare_clips(self, clips: Sequence[Clip]) -> None:
        for request, audio in self._executor.imap(self._stage, (self._requests[clip] for clip in clips)):
            self._durations[request] = audio.duration
        self._synthesizer.unload()  # frees memory for the recognizer

    def load_audio(self, clips: Sequence[Clip]) -> list[Audio]:
        return self._executor.map(self._stage, (self._requests[clip] for clip in clips))

    def get_duration(self, clip: Clip) -> float:
        return self._durations[self._requests[clip]]


class _SynthesisStage(Stage[SynthesisRequest, Audio]):
    name = "tts"
    identity = None  # the synthesizer's identity is part of each key
    codec = Codec(lambda audio: audio.limit_to_full_scale().encode("FLAC", "PCM_16"), Audio.decode)
    requires_lock = True
    is_distributable = True

    def __init__(self, synthesizer: SpeechSynthesizer) -> None:
        self._synthesizer = synthesizer
        self.batch_size = synthesizer.get_batch_size()

    def get_key(self, item: SynthesisRequest) -> str:
        return compute_digest(self._synthesizer_digest, self._synthesizer.voices.index(item.voice), item.text)

    def get_batch_functions(self) -> BatchFunctions[Audio]:
        return BatchFunctions(self._synthesizer.speak)

    def estimate_results(self, items: Sequence[SynthesisRequest]) -> Iterable[Audio]:
        return [PLACEHOLDER_AUDIO] * len(items)

    @cached_property
    def _synthesizer_digest(self) -> str:
        return compute_digest(self._synthesizer.cache_identity)


def assign_voices(conversation: Conversation, voices: Sequence[str]) -> dict[str, str]:
    """Assign the voices to the speakers in rotation, from an offset that depends on the conversation id."""
    offset = int(compute_digest(conversation.id), 16)
    speakers = dict.fromkeys(utterance.speaker for utterance in conversation.utterances)
    return {speaker: voices[index % len(voices)] for index, speaker in enumerate(speakers, offset)}


def _split_into_pieces(texts: Sequence[str], config: JobConfig, executor: Executor) -> list[list[str]]:
    language = config.language.code
    if config.normalizer == "spoken":
        texts = [expand_written_forms(text, language) for text in texts]
    library_versions = get_library_identity("spacy")
    identity = (1, language, library_versions) if library_versions else (1, language)
    split_texts = partial(map, partial(split_for_synthesis, language=language))
    stage: Stage[str, list[str]] = FunctionStage("sentences", identity, split_texts, create_json_codec())
    return executor.map(stage, texts)
