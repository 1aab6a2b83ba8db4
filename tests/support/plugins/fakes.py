"""Deterministic TTS, noise, ASR and language model components that load no weights.

The audio carries the bits of the text. Noise flips some of them, so WER rises as the SNR falls.
"""

import os
import re
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from endow_exp.asr.base import SAMPLING_RATE, SpeechRecognizer
from endow_exp.core.audio import Audio
from endow_exp.core.generation import Completion
from endow_exp.core.hashing import create_rng
from endow_exp.model.base import LanguageModel
from endow_exp.noise.base import Noise, NoiseLevel
from endow_exp.tts.base import SpeechSynthesizer

SAMPLES_PER_BIT = 32
AMPLITUDE = 0.1
MAX_ATTENUATION_DB = 18
BLOCK_SECONDS = 120


def log_batch(stage, batch):
    """Implements `support.batch_log`. Without the environment variable BATCH_LOG it does nothing."""
    if "BATCH_LOG" not in os.environ:
        return
    log_path = Path(os.environ["BATCH_LOG"])
    with log_path.open("a") as log_file:
        log_file.write(f"{stage} {len(batch)} {os.getpid()}\n")
    try:
        # A rename is atomic, so only one process blocks.
        log_path.with_name(f"block-{stage}").rename(log_path.with_name(f"blocked.{os.getpid()}"))
    except FileNotFoundError:
        time.sleep(float(os.environ.get("BATCH_SECONDS", "0")))
    else:
        time.sleep(BLOCK_SECONDS)


def modulate_text(text):
    """Each word has a different attenuation, so that the words do not all fail at the same SNR."""
    signals = []
    for token in re.findall(r"\S+|\s", text):
        attenuation_db = 0 if token.isspace() else zlib.crc32(token.encode()) % MAX_ATTENUATION_DB
        bits = np.unpackbits(np.frombuffer(token.encode(), np.uint8))
        signals.append(np.where(bits, AMPLITUDE, -AMPLITUDE) * 10 ** (-attenuation_db / 20))
    return Audio(np.repeat(np.concatenate(signals), SAMPLES_PER_BIT).astype(np.float32), SAMPLING_RATE)


def demodulate_audio(audio):
    bit_count = len(audio.samples) // SAMPLES_PER_BIT
    bits = audio.samples[: bit_count * SAMPLES_PER_BIT].reshape(bit_count, SAMPLES_PER_BIT).sum(axis=1) > 0
    text = np.packbits(bits).tobytes().decode(errors="ignore")
    return "".join(character for character in text if character.isprintable())


def split_words(text):
    return re.findall(r"[\w']+", text.lower())


@dataclass
class FakeSynthesizer(SpeechSynthesizer):
    voices: list[str] = field(default_factory=lambda: ["fake"])

    def speak(self, lines):
        log_batch("tts", lines)
        return [modulate_text(request.text) for request in lines]


@dataclass
class FakeNoise(Noise):
    """White noise."""

    snrs: list[float]

    def ladder(self):
        return [NoiseLevel(f"{snr:g}dB", snr) for snr in sorted(self.snrs, reverse=True)]

    def degrade(self, clip, level, seed, assets, /):
        noise = create_rng("fake noise", seed).standard_normal(len(clip.samples))
        noise_amplitude = np.sqrt(np.mean(np.square(clip.samples))) * 10 ** (-level / 20)
        return Audio((clip.samples + noise_amplitude * noise).astype(np.float32), clip.sampling_rate)


@dataclass
class FakeRecognizer(SpeechRecognizer):
    batch_size: int = 4

    def get_device(self):
        return "cpu"

    def get_batch_size(self, duration):
        return self.batch_size

    def transcribe(self, clips):
        log_batch("asr", clips)
        return [demodulate_audio(clip) for clip in clips]


@dataclass
class FakeModel(LanguageModel):
    """Replies with the line of the prefix that shares the most words with the suffix, without those words."""

    context: int = 100_000

    def get_device(self):
        return "cpu"

    def prompt_room(self, reply_tokens):
        return self.context - reply_tokens

    def count(self, texts):
        return [len(text.split()) for text in texts]

    def reply(self, prompts):
        log_batch("model", prompts)
        return [self._extract_completion(prompt) for prompt in prompts]

    def _extract_completion(self, prompt):
        query_words = set(split_words(prompt.suffix))
        lines = [split_words(line) for line in (prompt.prefix or prompt.suffix).splitlines()]
        best_line = max(lines, key=lambda words: len(query_words.intersection(words)))
        words = ([word for word in best_line if word not in query_words] or best_line)[: prompt.max_tokens]
        return Completion(" ".join(words), "ok", len(prompt.text.split()), len(words))
