"""How much of QMSum's noise-free WER is only spelling: the same transcripts under both normalizers.

Usage: python -m benchmarks.normalization [UTTERANCE_COUNT]
"""

import json
import random
import sys
from itertools import batched

import numpy as np

from benchmarks.measurement import DATA, print_header, print_row
from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.whisper import Whisper
from endow_exp.text.error_rates import count_edits
from endow_exp.text.spoken_text import has_word, split_for_synthesis, strip_annotations
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper

VOICE = "en_US-ljspeech-medium"
RESAMPLE_COUNT = 2000


def sample_utterances(count):
    """A seeded sample over all test meetings. A smaller one is a prefix of a larger one."""
    meetings = [json.loads(path.read_bytes()) for path in sorted(DATA.glob("qmsum/test/*.json"))]
    texts = [strip_annotations(turn["content"]) for meeting in meetings for turn in meeting["meeting_transcripts"]]
    return random.Random(0).sample([text for text in texts if has_word(text)], count)


def transcribe_utterances(references):
    """The voice reads the text unexpanded, as under `normalizer=paper`."""
    tts, asr = Piper([VOICE]), Whisper("openai/whisper-small.en")
    sentences = [split_for_synthesis(reference, "en") for reference in references]
    transcripts = {}
    for batch in batched(list(dict.fromkeys(text for texts in sentences for text in texts)), 16, strict=False):
        clips = [clip.resample(SAMPLING_RATE) for clip in tts.speak([SynthesisRequest(VOICE, text) for text in batch])]
        transcripts.update(zip(batch, asr.transcribe(clips), strict=True))
    return [" ".join(transcripts[text].text for text in texts) for texts in sentences]


def print_comparison(references, hypotheses):
    resamples = np.random.default_rng(0).integers(len(references), size=(RESAMPLE_COUNT, len(references)))
    rates, resampled_rates = {}, {}
    print_header("normalizer", "words", "errors", "WER")
    for normalizer in ("paper", "spoken"):
        errors = [count_edits(*pair, "en", normalizer) for pair in zip(references, hypotheses, strict=True)]
        error_counts, word_counts = np.array([(counts.error_count, counts.reference_word_count) for counts in errors]).T
        rates[normalizer] = error_counts.sum() / word_counts.sum()
        resampled_rates[normalizer] = error_counts[resamples].sum(axis=1) / word_counts[resamples].sum(axis=1)
        print_row(normalizer, word_counts.sum(), error_counts.sum(), rates[normalizer])
    low, high = np.quantile(1 - resampled_rates["spoken"] / resampled_rates["paper"], [0.025, 0.975])
    print(
        f"\nSpelling is {1 - rates['spoken'] / rates['paper']:.1%} of the WER (95% interval {low:.1%} to {high:.1%})."
    )


if __name__ == "__main__":
    utterances = sample_utterances(int(sys.argv[1]) if len(sys.argv) > 1 else 150)
    print_comparison(utterances, transcribe_utterances(utterances))
