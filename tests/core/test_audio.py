import av
import numpy as np
import pytest
import soundfile

from endow_exp.core import audio
from endow_exp.core.audio import decoding, index_cache
from endow_exp.core.dataset import Recording
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_file_digest
from endow_exp.noise.additive import AdditiveNoise
from endow_exp.tts.recorded import RecordedAudio

SAMPLING_RATE = 16000
TIMES = np.arange(8 * SAMPLING_RATE) / SAMPLING_RATE
CHIRP = (0.4 * np.sin(2 * np.pi * (200 + 40 * TIMES) * TIMES)).astype(np.float32)
NOISE = np.random.default_rng(0).uniform(-0.4, 0.4, len(TIMES)).astype(np.float32)
CODECS = {
    "a.m4a": "aac",
    "a.mp4": "aac",
    "a.aac": "aac",
    "a.webm": "libopus",
    "a.ogg": "libopus",
    "a.mp3": "libmp3lame",
    "g722.wav": "g722",
    "adpcm.wav": "adpcm_ms",
    "a.flac": "flac",
    "pcm.wav": "pcm_s16le",
}


class UnseekableOutput:
    """An output that cannot seek, so the muxer cannot complete its header."""

    def __init__(self, file):
        self.write, self.name = file.write, file.name


def encode_file(path, codec, samples=CHIRP, container_options=None, codec_options=None, is_piped=False):
    with (
        path.open("wb") as file,
        av.open(UnseekableOutput(file) if is_piped else file, "w", options=container_options) as output,
    ):
        stream = output.add_stream(codec, SAMPLING_RATE, options=codec_options, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = SAMPLING_RATE, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return path


def is_format_1_digest(path, end=None):
    recording = Recording(path, None, end)
    return RecordedAudio().compute_digest(recording) == recording.compute_digest()


@pytest.mark.parametrize(("name", "codec"), CODECS.items())
def test_range_equals_the_slice_of_the_full_decode(tmp_path, name, codec):
    # AAC's noise substitution is random, so it differs after a seek.
    path = encode_file(tmp_path / name, codec, codec_options={"aac_pns": "0"} if codec == "aac" else None)
    full_audio = audio.read_audio(path)
    assert full_audio.duration == audio.get_duration(path) == pytest.approx(8, abs=0.15)
    assert full_audio.samples.std() == pytest.approx(CHIRP.std(), rel=0.1)
    for start, end in [(0.25, 1), (2.999, 4.5), (6.3217, 9)]:
        expected = full_audio.samples[round(start * full_audio.sampling_rate) : round(end * full_audio.sampling_rate)]
        np.testing.assert_allclose(audio.read_audio(path, start, end).samples, expected, atol=1e-3)


@pytest.mark.parametrize(("name", "codec"), CODECS.items())
def test_a_late_range_decodes_only_nearby_audio(tmp_path, monkeypatch, name, codec):
    path = encode_file(tmp_path / name, codec)
    sampling_rate = index_cache.load_index(path).sampling_rate
    decode_packets, sample_counts = decoding._decode_packets, []

    def count_samples(stream):
        for packet, frames in decode_packets(stream):
            sample_counts.extend(frame.samples for frame in frames)
            yield packet, frames

    monkeypatch.setattr(decoding, "_decode_packets", count_samples)
    audio.read_audio(path, 7.5, 7.6)
    assert 0 < sum(sample_counts) < 4 * sampling_rate


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW", "flac"])
def test_lossless_samples_and_digests_equal_those_of_format_1(tmp_path, subtype):
    path = tmp_path / ("a.flac" if subtype == "flac" else "a.wav")
    soundfile.write(path, np.column_stack([CHIRP, NOISE, CHIRP / 3]), SAMPLING_RATE, subtype.replace("flac", "PCM_24"))
    expected = soundfile.read(path, dtype="float32")[0].mean(axis=1)
    np.testing.assert_array_equal(audio.read_audio(path).samples, expected)
    np.testing.assert_array_equal(audio.read_audio(path, 5.25, 7).samples, expected[84_000:112_000])
    assert is_format_1_digest(path)


def test_variable_bitrate_mp3_without_a_header_is_fully_decoded_and_gets_a_new_digest(tmp_path):
    samples = np.where(TIMES < 1, NOISE, CHIRP)
    options = {"flags": "+qscale", "global_quality": "472"}
    path = encode_file(tmp_path / "a.mp3", "libmp3lame", samples, {"write_xing": "0"}, options)
    assert soundfile.info(path).duration < 7
    assert audio.read_audio(path).duration == pytest.approx(8, abs=0.15)
    assert not is_format_1_digest(path)
    assert is_format_1_digest(path, end=1)


def test_flac_written_to_a_pipe_has_its_decoded_duration(tmp_path):
    path = encode_file(tmp_path / "a.flac", "flac", is_piped=True)
    assert RecordedAudio().get_duration(Recording(path, None, None)) == 8


def test_gsm_in_wav_is_read(tmp_path):
    soundfile.write(tmp_path / "a.wav", CHIRP, 8000, "GSM610")
    assert np.corrcoef(audio.read_audio(tmp_path / "a.wav", 5, 6).samples, CHIRP[40_000:48_000])[0, 1] > 0.9


@pytest.mark.parametrize("gain", [1, 0.6])
def test_an_inverted_channel_does_not_cancel_the_signal(tmp_path, gain):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.column_stack([CHIRP, -gain * CHIRP]), SAMPLING_RATE, "FLOAT")
    np.testing.assert_allclose(audio.read_audio(path).samples, CHIRP * (1 + gain) / 2, atol=1e-6)
    assert not is_format_1_digest(path)
    assert AdditiveNoise([0], background=str(path)).provenance()["background"] != [compute_file_digest(path)]


def test_a_truncated_file_is_rejected(tmp_path):
    path = encode_file(tmp_path / "a.flac", "flac", NOISE)
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(EndowError, match="cannot read"):
        audio.get_duration(path)


def test_a_long_file_is_scanned_once_across_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(index_cache, "_get_index_directory", lambda: tmp_path / "indexes")
    path = encode_file(tmp_path / "a.flac", "flac", np.tile(CHIRP, 4))
    expected = index_cache.load_index(path)
    index_cache._load_index.cache_clear()
    monkeypatch.delattr(index_cache, "build_index")
    assert index_cache.load_index(path) == expected
