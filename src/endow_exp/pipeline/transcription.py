"""The ASR stage: transcriptions of degraded clips."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from endow_exp.asr.base import MAX_CLIP_DURATION, SpeechRecognizer, Transcription
from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.audio import Audio
from endow_exp.core.errors import Failure
from endow_exp.execution.batching import batch_by_length
from endow_exp.execution.stage import BatchFunctions, Stage
from endow_exp.noise.base import Noise
from endow_exp.pipeline.degradation import AugmentationInput, DegradedAudioSource, DegradedClip
from endow_exp.pipeline.dry_run import simulate_asr_errors
from endow_exp.text.spoken_text import normalize_whitespace

_MIN_WINDOW_DURATION = 20
_MIN_LAST_WINDOW_DURATION = 2


class TranscriptionStage(Stage[DegradedClip, Transcription]):
    name = "asr"
    codec = create_json_codec(Transcription)
    requires_lock = True

    def __init__(self, recognizer: SpeechRecognizer, degraded_audio: DegradedAudioSource) -> None:
        self.identity = recognizer.cache_identity
        self.is_distributable = not recognizer.is_remote_api
        self._recognizer = recognizer
        self._degraded_audio = degraded_audio
        self.uncached_duration = 0.0
        """The seconds of audio in the clips that were not cached."""

    def get_key(self, item: DegradedClip) -> object:
        return item.key

    def run_upstream(self, items: Sequence[DegradedClip]) -> None:
        self._degraded_audio.prepare_clips(items)
        self.uncached_duration += sum(self._degraded_audio.audio_source.get_duration(item.clip) for item in items)

    def make_batches(self, items: Sequence[DegradedClip]) -> Iterable[Sequence[DegradedClip]]:
        audio_source = self._degraded_audio.audio_source
        durations = {item: audio_source.get_duration(item.clip) for item in items}
        return batch_by_length(items, durations.__getitem__, self._recognizer.get_batch_size)

    def load_inputs(self, batch: Sequence[DegradedClip]) -> list[AugmentationInput]:
        return self._degraded_audio.load_inputs(batch)

    def get_batch_functions(self) -> BatchFunctions[Transcription]:
        return BatchFunctions(
            preprocess=partial(_render_windows, self._degraded_audio.noise),
            compute=partial(_transcribe_windows, self._recognizer),
        )

    def estimate_results(self, items: Sequence[DegradedClip]) -> Iterable[Transcription]:
        return [Transcription(simulate_asr_errors(item.clip.text, item.level, item.key)) for item in items]


def join_transcriptions(transcriptions: Sequence[Transcription]) -> Transcription:
    text = normalize_whitespace(" ".join(transcription.text for transcription in transcriptions))
    return Transcription(text, any(transcription.reached_token_limit for transcription in transcriptions))


def split_at_silence(audio: Audio) -> list[Audio]:
    """Split `audio` into windows of at most 30 s, each ending at the 200 ms with the lowest energy."""
    sampling_rate = audio.sampling_rate
    frame_length = sampling_rate // 5
    search_start = _MIN_WINDOW_DURATION * sampling_rate
    search_end = (MAX_CLIP_DURATION - _MIN_LAST_WINDOW_DURATION) * sampling_rate
    windows = []
    samples = audio.samples
    while len(samples) > MAX_CLIP_DURATION * sampling_rate:
        cumulative_energy = np.cumsum(np.square(samples[search_start:search_end], dtype=np.float64))
        frame_energy = cumulative_energy[frame_length:] - cumulative_energy[:-frame_length]
        split_index = search_start + int(frame_energy.argmin()) + frame_length // 2
        windows.append(Audio(samples[:split_index], sampling_rate))
        samples = samples[split_index:]
    return [*windows, Audio(samples, sampling_rate)]


def _render_windows(noise: Noise, batch: Sequence[AugmentationInput]) -> list[list[Audio]]:
    return [split_at_silence(inputs.render(noise)) for inputs in batch]


def _transcribe_windows(
    recognizer: SpeechRecognizer, windows_by_clip: list[list[Audio]]
) -> Iterator[Transcription | Failure]:
    results = iter(recognizer.transcribe([window for windows in windows_by_clip for window in windows]))
    for windows in windows_by_clip:
        clip_results = list(islice(results, len(windows)))
        if len(clip_results) < len(windows):
            return  # the executor reports the wrong result count
        yield _merge_window_results(clip_results)


def _merge_window_results(results: list[Transcription | str | Failure]) -> Transcription | Failure:
    transcriptions = []
    for result in results:
        if isinstance(result, Failure):
            return result
        transcriptions.append(Transcription(result) if isinstance(result, str) else result)
    return join_transcriptions(transcriptions)
