"""Transcript sources: the hypotheses of each level, from a recognizer or precomputed."""

from endow_exp.pipeline.transcript_sources.asr import ASRTranscriptSource
from endow_exp.pipeline.transcript_sources.base import TranscriptSource
from endow_exp.pipeline.transcript_sources.degraded_clips import DegradedClipSource
from endow_exp.pipeline.transcript_sources.precomputed import PrecomputedTranscriptSource

__all__ = ["ASRTranscriptSource", "DegradedClipSource", "PrecomputedTranscriptSource", "TranscriptSource"]
