"""Synthetic office noise: multi-talker babble from a TTS voice, typing and ventilation."""

from dataclasses import dataclass

import numpy as np

from endow_exp.core.audio import Audio, Samples
from endow_exp.core.hashing import create_rng
from endow_exp.noise.base import NoiseAsset
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper

_DURATION_SECONDS = 60
_SENTENCES = (
    "Has anybody seen the key to the supply cupboard, it was on the hook this morning.",
    "I left the draft on your chair, so have a look whenever you get a minute.",
    "The lift is being serviced again, which means we are all taking the stairs.",
    "She said the figures were fine apart from the last column on the second sheet.",
    "We could move the call to after lunch if that suits everyone better.",
    "No, the other printer, the one by the window that never runs out of paper.",
    "My train sat outside the station for ages and nobody told us why.",
    "If you are making tea, I would love one, with just a drop of milk.",
    "They want the slides by tonight, although I doubt anyone will read them.",
    "It worked yesterday, and I promise I have not changed a single thing.",
    "Somebody has booked the big room for the whole afternoon and not turned up.",
    "Let me find the message, and then I can tell you exactly what he wrote.",
)


@dataclass(frozen=True)
class Babble(NoiseAsset):
    voice: str
    talkers: int
    rate: int

    def get_cache_key(self) -> object:
        return "babble", self.talkers, self.rate, Piper([self.voice]).get_cache_identity()

    def generate_audio(self) -> Audio:
        sentences = Piper([self.voice]).speak([SynthesisRequest(self.voice, text) for text in _SENTENCES])
        rng = create_rng("babble")
        if self.talkers == 1:
            return Audio(self._generate_talker(sentences, 1.0, rng), self.rate)
        pitch_factors = np.geomspace(0.85, 1.3, self.talkers)
        talker_tracks = [self._generate_talker(sentences, pitch_factor, rng) for pitch_factor in pitch_factors]
        speech = _normalize_variance(np.sum(talker_tracks, axis=0))
        typing = _normalize_variance(self._generate_typing(rng))
        ventilation = _normalize_variance(self._generate_ventilation(rng))
        mixture = 0.3 * speech + 0.25 * typing + ventilation
        return Audio((0.1 * mixture).astype(np.float32), self.rate)

    def _generate_talker(self, sentences: list[Audio], pitch_factor: float, rng: np.random.Generator) -> Samples:
        # Speed perturbation shifts the pitch and the formants, which simulates another speaker.
        shuffled_sentences = [sentences[index] for index in rng.permutation(len(sentences))]
        clips = [Audio(clip.samples, round(clip.sampling_rate * pitch_factor)) for clip in shuffled_sentences]
        speech = np.concatenate([clip.resample(self.rate).samples for clip in clips])
        return np.resize(np.roll(speech, rng.integers(len(speech))), _DURATION_SECONDS * self.rate)

    def _generate_typing(self, rng: np.random.Generator) -> Samples:
        keystroke_count = 4 * _DURATION_SECONDS
        amplitudes = rng.uniform(0.3, 1, size=keystroke_count)
        impulses = np.zeros(_DURATION_SECONDS * self.rate)
        impulses[rng.integers(len(impulses), size=keystroke_count)] = amplitudes
        click_length = self.rate // 50
        click = rng.normal(size=click_length) * np.exp(-np.linspace(0, 6, click_length))
        return np.convolve(impulses, click, mode="same").astype(np.float32)

    def _generate_ventilation(self, rng: np.random.Generator) -> Samples:
        """Return noise whose spectrum is flat from 20 to 80 Hz, and falls by 6 dB per octave above that."""
        spectrum = np.fft.rfft(rng.normal(size=_DURATION_SECONDS * self.rate))
        frequencies = np.arange(len(spectrum)) / _DURATION_SECONDS
        return np.fft.irfft(spectrum * (frequencies > 20) / np.maximum(frequencies, 80)).astype(np.float32)


def _normalize_variance(samples: Samples) -> Samples:
    return samples / np.float32(samples.std())
