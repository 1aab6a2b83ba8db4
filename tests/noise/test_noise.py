import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import create_rng
from endow_exp.noise.additive import AdditiveNoise, mix_at_snr, sample_noise_segment
from endow_exp.noise.packet_loss import PacketLoss
from endow_exp.noise.rooms import compute_min_rt60, convolve_impulse_response, sample_room
from endow_exp.noise.telephone import Telephone

SEED = 0, "meeting", 3, 0


def create_white_noise(duration=1.0, sampling_rate=16000, seed="white noise"):
    return Audio(create_rng(seed).normal(0, 0.1, int(duration * sampling_rate)).astype(np.float32), sampling_rate)


def compute_snr(speech, noise):
    return 10 * math.log10(speech.var(dtype=np.float64) / noise.var(dtype=np.float64))


@pytest.fixture
def additive_noise(tmp_path):
    fade_in = create_white_noise(3, 44100, "cafe").samples * np.linspace(0, 1, 3 * 44100)
    soundfile.write(tmp_path / "cafe.ogg", np.column_stack([fade_in, fade_in]), 44100)
    return AdditiveNoise([0], background=str(tmp_path), rooms=1)


@pytest.fixture(scope="module")
def assets():
    return [AdditiveNoise([0], rooms=1).get_required_assets(SEED)[0].generate_audio()]


def separate_sources(noise, snr, seed, assets):
    """Return the reverberant speech and the added noise."""
    clip = create_white_noise(5, 22050)
    speech = noise.apply_reverberation(clip, seed, assets)
    return speech, noise.degrade(clip, snr, seed, assets).samples - speech


@given(st.floats(-20, 30), st.floats(1e-4, 5), st.floats(1e-5, 5))
def test_a_mix_has_the_requested_snr_at_any_input_gain(snr, speech_gain, noise_gain):
    speech = create_white_noise(0.1).samples * np.float32(speech_gain)
    noise = create_white_noise(0.1, seed="other").samples * np.float32(noise_gain)
    assert compute_snr(speech, mix_at_snr(speech, noise, snr) - speech) == pytest.approx(snr, abs=0.1)


@pytest.mark.parametrize("snr", [10, -10])
def test_the_snr_is_relative_to_the_reverberant_speech(additive_noise, assets, snr):
    assert compute_snr(*separate_sources(additive_noise, snr, SEED, assets)) == pytest.approx(snr, abs=0.1)


def test_a_clip_has_the_same_noise_segment_at_every_snr(additive_noise, assets):
    quiet, loud = (separate_sources(additive_noise, snr, SEED, assets)[1] for snr in (10, -10))
    assert np.allclose(10 * quiet, loud, atol=1e-4)


def test_different_clips_have_different_noise_segments(additive_noise, assets):
    first, second = (separate_sources(additive_noise, 10, (0, "meeting", index, 0), assets)[1] for index in (3, 4))
    assert not np.allclose(first, second, atol=1e-3)


def test_concurrent_degradation_matches_sequential_degradation(additive_noise, assets):
    clip = create_white_noise()
    noise_levels = [(additive_noise, 0), (Telephone(["gsm"]), "gsm"), (PacketLoss([0.3]), 0.3)]

    def degrade_clip(index):
        noise, level = noise_levels[index % len(noise_levels)]
        return noise.degrade(clip, level, (0, "meeting", index, 0), assets).samples.tobytes()

    with ThreadPoolExecutor(4) as thread_pool:
        concurrent_results = list(thread_pool.map(degrade_clip, range(24)))
    assert concurrent_results == [degrade_clip(index) for index in range(24)]


@given(st.integers())
def test_sampled_rooms_satisfy_the_documented_ranges(seed):
    room = sample_room(create_rng(seed), 16000)
    (width, length, height), (x, y, _) = room.size, room.speaker
    assert 2 <= min(width, length) <= max(width, length) <= 10
    assert max(0.15, compute_min_rt60(width, length)) <= room.rt60 <= 1
    assert min(x, y, width - x, length - y) >= 0.5
    assert round(math.dist((x, y), room.microphone[:2]), 6) in (0, 1, 2)
    assert room.microphone[2] == height == 3


@pytest.mark.parametrize(("rooms", "expected_count"), [(4, 4), (None, 50)])
def test_rooms_sets_the_number_of_distinct_rooms(rooms, expected_count):
    noise = AdditiveNoise([0], rooms=rooms)
    assert len({noise.get_required_assets((0, "meeting", index, 0))[0] for index in range(50)}) == expected_count


def test_reverberation_starts_at_the_largest_tap():
    speech = create_white_noise().samples
    assert np.allclose(convolve_impulse_response(speech, np.array([0, 0, -1], dtype=np.float32)), -speech, atol=1e-6)


def test_a_silent_noise_segment_is_skipped():
    assert sample_noise_segment(np.r_[np.zeros(10_000), 1, -1].astype(np.float32), 5, create_rng(1)).any()


def test_a_silent_noise_file_is_rejected(tmp_path):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(1000), 16000)
    with pytest.raises(EndowError, match=r"quiet\.wav is silent"):
        AdditiveNoise([0], background=str(tmp_path), rooms=0).check()


@pytest.mark.parametrize(
    ("noise", "setting"),
    [
        (AdditiveNoise([5, 5]), "noise.snrs=[5, 5]"),
        (AdditiveNoise([0], target_wers=[20]), "noise.target_wers=[20]"),
        (AdditiveNoise([0], talkers=0), "noise.talkers=0"),
        (AdditiveNoise([0], rooms=-1), "noise.rooms=-1"),
        (PacketLoss([10]), "noise.rates=[10]"),
        (PacketLoss([0.1], burst=0.5), "noise.burst=0.5"),
        (PacketLoss([0.1], packet_ms=0), "noise.packet_ms=0"),
        (Telephone(["gsm+opus"]), "noise.lines=['gsm+opus']"),
    ],
)
def test_an_invalid_setting_is_reported_with_its_value(noise, setting):
    with pytest.raises(EndowError, match=re.escape(f"{setting} is invalid")):
        noise.check()


@pytest.mark.parametrize("codecs", ["band", "g711", "g726_32k", "g726_24k", "adpcm_16k", "gsm+gsm"])
def test_a_telephone_codec_preserves_the_duration_and_attenuates_low_frequencies(codecs):
    degraded = Telephone([codecs]).degrade(create_white_noise(), codecs, SEED, [])
    power = np.abs(np.fft.rfft(degraded.samples)) ** 2
    assert degraded.duration == 1
    assert power[20:120].mean() < power[1000:2000].mean() / 4


def test_lost_packets_stay_lost_at_higher_rates():
    clip = create_white_noise(120)
    low_rate_mask, high_rate_mask = (
        PacketLoss([rate]).degrade(clip, rate, SEED, []).samples == 0 for rate in (0.1, 0.4)
    )
    assert [low_rate_mask.mean(), high_rate_mask.mean()] == pytest.approx([0.1, 0.4], abs=0.04)
    assert high_rate_mask[low_rate_mask].all()
