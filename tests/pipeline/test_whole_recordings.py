"""Recordings of whole calls, whose reference has no times."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from endow_exp.asr.base import SpeechRecognizer
from endow_exp.core.audio.pieces import find_pieces
from endow_exp.core.dataset import DRY, Condition
from endow_exp.core.errors import EndowError
from endow_exp.pipeline.audio_sources import RecordedAudioSource
from endow_exp.pipeline.degradation import DegradedAudioSource
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.pipeline.transcript_sources import ASRTranscriptSource
from endow_exp.task.transcription import TranscriptionTask
from endow_exp.tts.recorded import RecordedAudio

SAMPLING_RATE = 16000
WORDS = ["hello", "bank", "lost", "card", "yes", "sorry"]
TURNS = [("Agent", "hello bank"), ("Caller", "lost card"), ("Agent", "sorry")]
WORD_STARTS = {"Agent": {"hello": 1, "bank": 2, "sorry": 40}, "Caller": {"lost": 20, "card": 21}}


class ToneRecognizer(SpeechRecognizer):
    """Each word is a tone, whose frequency is 500 Hz times its position in `WORDS`."""

    def get_device(self):
        return "cpu"

    def transcribe(self, clips):
        return [" ".join(self._decode_words(clip.samples)) for clip in clips]

    def _decode_words(self, samples):
        frames = samples[: len(samples) // 1600 * 1600].reshape(-1, 1600)
        peaks = [np.abs(np.fft.rfft(frame)).argmax() for frame in frames if frame.std() > 0.1]
        return dict.fromkeys(WORDS[round(peak / 50) - 1] for peak in peaks)


def render_channel(word_starts):
    samples = np.zeros(45 * SAMPLING_RATE)
    times = np.arange(SAMPLING_RATE * 4 // 5) / SAMPLING_RATE
    for word, start in word_starts.items():
        offset = start * SAMPLING_RATE
        samples[offset : offset + len(times)] = 0.5 * np.sin(2 * np.pi * 500 * (WORDS.index(word) + 1) * times)
    return samples


def write_audio(path, *channels):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.stack([render_channel(channel) for channel in channels], axis=1), SAMPLING_RATE)


def create_source(reference_path, reader, executor):
    dataset = TranscriptionTask(path=str(reference_path)).dataset
    reader.check_dataset(dataset)
    noise = SimpleNamespace(get_target_wers=list, ladder=list)
    degraded_audio = DegradedAudioSource(RecordedAudioSource(reader, dataset, 0, executor), noise, executor)
    error_rates = ErrorRateStage(dataset, "en", executor)
    return dataset, ASRTranscriptSource(degraded_audio, ToneRecognizer(), error_rates, None, executor)


def transcribe_call(reference_path, reader, executor):
    """Return the hypothesis of each utterance, and the turns that a task reads."""
    dataset, source = create_source(reference_path, reader, executor)
    texts = [transcription.text for transcription in source.get_transcriptions()[DRY]]
    (transcript,) = source.build_transcripts(dataset, Condition(DRY), texts)
    return texts, [(segment.speaker, segment.text) for segment in transcript.segments]


@pytest.fixture
def reference_directory(tmp_path):
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference/call.txt").write_text("".join(f"{speaker}: {text}\n" for speaker, text in TURNS))
    return tmp_path / "reference"


def test_file_repeated_without_times_is_transcribed_once(tmp_path, cache):
    write_audio(tmp_path / "call.wav", *WORD_STARTS.values())
    rows = "".join(f"{speaker},{text},call.wav\n" for speaker, text in TURNS)
    (tmp_path / "calls.csv").write_text(f"speaker,text,audio\n{rows}")
    _, source = create_source(tmp_path / "calls.csv", RecordedAudio(), cache)
    assert [item.text for item in source.transcribe([None], [2, 1])[0]] == ["sorry", "lost card"]
    assert source.transcribed_duration == pytest.approx(45)


def test_file_shared_by_different_conversations_needs_times(tmp_path, cache):
    write_audio(tmp_path / "call.wav", {})
    (tmp_path / "calls.csv").write_text("conversation,text,audio\na,hello,call.wav\nb,sorry,call.wav\n")
    with pytest.raises(EndowError, match="also the audio of conversation a, with another text; give start and end"):
        create_source(tmp_path / "calls.csv", RecordedAudio(), cache)


def test_audio_beside_a_transcript_has_no_speaker_labels(reference_directory, cache):
    write_audio(reference_directory / "call.flac", *WORD_STARTS.values())
    texts, turns = transcribe_call(reference_directory, RecordedAudio(), cache)
    assert texts == [text for _, text in TURNS]
    assert {speaker for speaker, _ in turns} == {""}


def test_overlapping_channels_are_aligned_to_their_own_speakers(tmp_path, reference_directory, cache):
    write_audio(tmp_path / "audio/call.wav", {"lost": 0, "card": 1}, WORD_STARTS["Agent"])
    texts, turns = transcribe_call(reference_directory, RecordedAudio(str(tmp_path / "audio"), "separate"), cache)
    assert texts == [text for _, text in TURNS]
    assert turns == [("channel 1", "lost card"), ("channel 2", "hello bank"), ("channel 2", "sorry")]


def test_each_directory_is_one_speaker(tmp_path, reference_directory, cache):
    for speaker, word_starts in WORD_STARTS.items():
        write_audio(tmp_path / speaker / "call.wav", word_starts)
    reader = RecordedAudio([str(tmp_path / speaker) for speaker in WORD_STARTS])
    assert transcribe_call(reference_directory, reader, cache)[1] == TURNS


def test_missing_audio_and_missing_channels_are_named(tmp_path, reference_directory, cache):
    write_audio(tmp_path / "audio/other.wav", {})
    with pytest.raises(EndowError, match="has no audio file for call;"):
        create_source(reference_directory, RecordedAudio(str(tmp_path / "audio")), cache)
    write_audio(tmp_path / "audio/call.wav", {})
    with pytest.raises(EndowError, match=r"call\.wav has one channel"):
        create_source(reference_directory, RecordedAudio(str(tmp_path / "audio"), "separate"), cache)


@pytest.mark.parametrize("duration", [0.05, 28.0, 60.0001, 130.3])
def test_pieces_cover_a_recording_without_gaps(tmp_path, duration):
    sample_count = round(duration * 8000)
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, sample_count), 8000)
    pieces = find_pieces(tmp_path / "a.wav", (0.0, sample_count / 8000), None, skips_pauses=False)
    assert (pieces[0][0], pieces[-1][1]) == (0, sample_count / 8000)
    assert all(left[1] == right[0] for left, right in pairwise(pieces))
    assert all(0 < end - start <= 28 for start, end in pieces)
