"""What each kind of evaluation computes, before it is written as artifacts."""

from collections import Counter
from dataclasses import dataclass, field

from endow_exp.asr.base import Transcription
from endow_exp.core.dataset import Condition, Dataset
from endow_exp.core.generation import Answer
from endow_exp.pipeline.cleaning import TranscriptVariant
from endow_exp.pipeline.scoring import ScoringResult
from endow_exp.pipeline.transcript_sources import TranscriptSource
from endow_exp.text.error_rates import EditCounts


@dataclass(frozen=True)
class CurveResult:
    dataset: Dataset
    source: TranscriptSource
    transcriptions: dict[str, list[Transcription]]
    """By level, for each utterance."""
    variants: dict[Condition, TranscriptVariant]
    edit_counts: dict[Condition, list[EditCounts]]
    """For each conversation."""
    answers: dict[Condition, list[Answer]]
    """For each instance."""
    scoring: ScoringResult
    error_details: dict[Condition, dict[str, float]] = field(default_factory=dict, kw_only=True)
    """The cpWER and the entity error rates, by their column of diagnostics.jsonl."""
    refinements: tuple[CurveResult, ...] = field(default=(), kw_only=True)
    """The result of each level that refinement added."""
    refinement_stop_reason: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class DisfluencyResult:
    answers: list[Answer]
    """For each turn."""
    protocol_errors: Counter[str]
