"""The time and price of transcribing an hour of audio."""

from typing import NamedTuple

from endow_exp.cache.codecs import create_json_codec
from endow_exp.config.job import CurveJob
from endow_exp.core.hashing import compute_digest
from endow_exp.execution.executor import Executor
from endow_exp.inference.api_client import APIEndpoint
from endow_exp.pipeline.results import CurveResult
from endow_exp.records.schema import ASRCost

_STAGE_NAME = "asr_timing"
_SECONDS_PER_HOUR = 3600


class _Timing(NamedTuple):
    audio_duration: float
    wall_seconds: float


_TIMING_CODEC = create_json_codec(_Timing)


def get_asr_costs(job: CurveJob, result: CurveResult, executor: Executor) -> dict[str, ASRCost]:
    """Return the cost of each level's system. A precomputed system is priced by its name, and has no timing."""
    prices = job.config.asr_prices
    if result.source.has_named_levels:
        return {name: ASRCost(dollars_per_audio_hour=prices[name]) for name in result.transcriptions if name in prices}
    recognizer = job.components.get("asr")
    if recognizer is None:
        return {}
    timing = _update_timing(recognizer.cache_identity, result.source.transcribed_duration, executor)
    cost = ASRCost(
        seconds_per_audio_hour=_SECONDS_PER_HOUR * timing.wall_seconds / timing.audio_duration if timing else None,
        dollars_per_audio_hour=prices.get(recognizer.name) if isinstance(recognizer, APIEndpoint) else None,
    )
    return dict.fromkeys(result.transcriptions, cost)


def _update_timing(recognizer_identity: object, transcribed_duration: float, executor: Executor) -> _Timing | None:
    """Return the timing over the most audio so far. It is stored, so that a cached job reports it too."""
    key = compute_digest(_STAGE_NAME, recognizer_identity)
    stored_data = dict(executor.store.get([key])).get(key)
    timing = _TIMING_CODEC.decode(stored_data) if stored_data else None
    statistics = executor.statistics.get("asr")
    if statistics and statistics.computed_count and transcribed_duration > (timing.audio_duration if timing else 0):
        # Parallel jobs divide the uncached clips between them.
        computed_fraction = statistics.computed_count / statistics.uncached_count
        timing = _Timing(transcribed_duration * computed_fraction, statistics.seconds)
        executor.store.put(_STAGE_NAME, {key: _TIMING_CODEC.encode(timing)})
    return timing
