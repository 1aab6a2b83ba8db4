"""Real speech for the ASR benchmarks: synthesized QMSum sentences and LJ Speech recordings."""

import json
from functools import cache

from benchmarks.measurement import DATA
from endow_exp.core import audio
from endow_exp.core.hashing import create_rng
from endow_exp.noise.additive import AdditiveNoise
from endow_exp.text.spoken_text import split_for_synthesis, strip_annotations
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper

TUNING_MEETING = "ES2011a"
VOICES = ["en_US-ljspeech-medium", "en_US-john-medium"]


def synthesize_clips(count):
    """Texts and clips, sampled evenly from all meetings except the one that the fast path was tuned on."""
    meetings = [
        json.loads(path.read_bytes()) for path in sorted(DATA.glob("qmsum/test/*.json")) if path.stem != TUNING_MEETING
    ]
    rng, texts = create_rng("benchmark clips"), []
    while len(texts) < count:
        turns = meetings[len(texts) % len(meetings)]["meeting_transcripts"]
        if sentences := split_for_synthesis(strip_annotations(turns[rng.integers(len(turns))]["content"]), "en"):
            texts.append(sentences[rng.integers(len(sentences))])
    return texts, Piper(VOICES).speak([SynthesisRequest(VOICES[i % 2], text) for i, text in enumerate(texts)])


def load_recorded_clips():
    rows = [line.split("|") for line in (DATA / "ljspeech/metadata.csv").read_text().splitlines()]
    return [row[2] for row in rows], [audio.read_audio(DATA / f"ljspeech/wavs/{row[0]}.wav") for row in rows]


def degrade_clips(clips, snr):
    """In a room, half with office babble and half with café sound. An SNR of None leaves them dry."""
    if snr is None:
        return [clip.resample(16000) for clip in clips]
    noises = AdditiveNoise([snr]), AdditiveNoise([snr], background=str(DATA / "noise"))
    degraded_clips = []
    for index, clip in enumerate(clips):
        noise, seed = noises[index // 2 % 2], (1, "benchmark", index, 0)
        degraded_clips.append(
            noise.degrade(clip, snr, seed, [_generate_asset(asset) for asset in noise.get_required_assets(seed)])
        )
    return degraded_clips


@cache
def _generate_asset(asset):
    return asset.generate_audio()
