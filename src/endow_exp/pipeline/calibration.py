"""Calibration: the SNRs at which the recognizer reaches target WERs, on a sample of the utterances."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from endow_exp.asr.base import Transcription
from endow_exp.config.job_config import JobConfig
from endow_exp.core.dataset import Dataset
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest
from endow_exp.noise.additive import create_snr_level, round_snr
from endow_exp.noise.base import NoiseLevel
from endow_exp.pipeline.error_rates import ErrorRateStage

type TranscribeFunction = Callable[[Sequence[NoiseLevel], Sequence[int]], list[list[Transcription]]]

SAMPLE_UTTERANCES = 300
_SNR_GRID = (-20.0, -15.0, -10.0, -7.5, -5.0, -2.5, 0.0, 2.5, 5.0, 7.5, 10.0, 15.0, 20.0, 30.0, 40.0)


def sample_utterance_indices(dataset: Dataset, seed: int) -> list[int]:
    sort_keys = [
        compute_digest("calibration", seed, conversation.id, utterance.index)
        for conversation in dataset.conversations
        for utterance in conversation.utterances
    ]
    return sorted(sorted(range(len(sort_keys)), key=sort_keys.__getitem__)[:SAMPLE_UTTERANCES])


def calibrate_snr_levels(
    target_wers: Sequence[float], transcribe: TranscribeFunction, error_rates: ErrorRateStage, config: JobConfig
) -> list[NoiseLevel]:
    dataset = error_rates.dataset
    indices = sample_utterance_indices(dataset, config.seed)
    references = [dataset.reference[index] for index in indices]
    weights = _get_utterance_weights(dataset, config)[indices]

    @cache
    def measure_wer(snr: float) -> float:
        (transcriptions,) = transcribe([create_snr_level(snr)], indices)
        counts = error_rates.count_by_utterance(references, [transcription.text for transcription in transcriptions])
        error_count = float(weights @ [count.error_count for count in counts])
        word_count = float(weights @ [count.reference_word_count for count in counts])
        return error_count / max(1e-9, word_count)

    snrs = {_find_snr(target_wer, measure_wer) for target_wer in target_wers}
    return [create_snr_level(snr) for snr in sorted(snrs, reverse=True)]


def _get_utterance_weights(dataset: Dataset, config: JobConfig) -> NDArray[np.float64]:
    if config.wer_average == "corpus":
        return np.ones(len(dataset.utterances))
    # In a mean over conversations, a word of a short conversation has more weight.
    word_counts = [max(1, sum(len(text.split()) for text in dataset.reference[span])) for span in dataset.spans]
    utterance_counts = [len(conversation.utterances) for conversation in dataset.conversations]
    return np.repeat(1 / np.array(word_counts, dtype=np.float64), utterance_counts)


def _find_snr(target_wer: float, measure_wer: Callable[[float], float]) -> float:
    """Search the grid outward from 0 dB, where most targets lie, and interpolate between the enclosing SNRs."""
    needs_less_noise = measure_wer(0.0) > target_wer
    candidates = [snr for snr in _SNR_GRID if snr != 0 and (snr > 0) == needs_less_noise]
    previous_snr = 0.0
    for snr in sorted(candidates, key=abs):
        if (measure_wer(snr) > target_wer) != needs_less_noise:
            fraction = (target_wer - measure_wer(previous_snr)) / (measure_wer(snr) - measure_wer(previous_snr))
            return round_snr(previous_snr + fraction * (snr - previous_snr))
        previous_snr = snr
    raise EndowError(
        f"no SNR gives a WER of {target_wer:g}: at {previous_snr:g} dB it is {measure_wer(previous_snr):.2f}; "
        "change noise.target_wers"
    )
