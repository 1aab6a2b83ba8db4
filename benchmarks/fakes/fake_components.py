"""Fake TTS, noise, ASR and model components that take almost no time, so that the rest of the pipeline can be timed."""

import zlib

import numpy as np

from endow_exp.core.audio import Audio
from endow_exp.core.generation import Completion
from endow_exp.noise.additive import create_snr_level
from endow_exp.pipeline.dry_run import simulate_asr_errors

SAMPLING_RATE = 16000


class FakeSynthesizer:
    """A clip's samples are the bytes of its text."""

    voices = ("bytes",)

    def speak(self, lines):
        return [
            Audio(np.frombuffer(line.text.encode(), np.uint8).astype(np.float32) / 256, SAMPLING_RATE) for line in lines
        ]


class FakeNoise:
    """Changes words at the rate that each SNR usually gives."""

    def ladder(self):
        return [create_snr_level(snr) for snr in (10, 5, 0, -5, -10)]

    def degrade(self, clip, level, seed, assets):
        text = simulate_asr_errors(_decode_text(clip), level, (seed, level))
        return Audio(np.frombuffer(text.encode(), np.uint8).astype(np.float32) / 256, SAMPLING_RATE)


class FakeRecognizer:
    def transcribe(self, clips):
        return [_decode_text(clip) for clip in clips]


class FakeModel:
    """Answers with some words of its prompt."""

    def __init__(self, salt=0):
        self.salt = salt

    def prompt_room(self, reply_tokens):
        return 128_000 - reply_tokens

    def count(self, texts):
        return [len(text) // 4 for text in texts]

    def reply(self, prompts):
        for prompt in prompts:
            text, character_count = prompt.text, 4 * min(prompt.max_tokens, prompt.typical_tokens)
            start = zlib.crc32(prompt.suffix.encode(), self.salt) % len(text)
            yield Completion(
                text[start : start + character_count].strip() or "nothing", "ok", len(text) // 4, character_count // 4
            )


def _decode_text(clip):
    return np.round(clip.samples * 256).astype(np.uint8).tobytes().decode(errors="ignore")
