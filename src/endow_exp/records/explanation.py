"""The schema of explanation.json, which `endow explain` adds to a finished run."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

EXPLANATION_ARTIFACT = "explanation.json"
EXPLANATION_TAG = "endow.explained_level"
"""A run has the artifact if it has this tag."""


class Interval(NamedTuple):
    """A value with its 95% interval. Each is None where it is undefined."""

    value: float | None = None
    lower: float | None = None
    upper: float | None = None


class TermEntry(BaseModel):
    term: str
    misrecognitions: list[tuple[str, int]]
    """With their counts, most common first. The empty string is a deletion."""
    entity_class: str
    error_count: int
    credit: Interval
    """The term's share of the loss in mean score, on all conversations."""
    selection_rank: int | None
    """The one-based rank on the selection part, if the term has credit there."""
    held_out_gain: Interval
    is_hotword: bool


class CurveEntry(BaseModel):
    term_count: int
    gain: Interval
    recovered_fraction: Interval


class TextSegment(NamedTuple):
    """A part of a hypothesis: correct text, or an error that is in a set of repairs that restores the score, or not."""

    kind: Literal["correct", "causal", "harmless"]
    hypothesis: str
    reference: str = ""


class LostInstance(BaseModel):
    conversation: str
    instance: str
    query: str
    gold_answers: list[str]
    answer: str
    loss: float
    status: Literal["minimal", "budget_exhausted", "unexplained"]
    repair_sets: list[list[tuple[str, str]]]
    """Alternatives that each suffice, smallest first. A repair is a pair of a misrecognition and its term."""
    turns: list[list[TextSegment]]
    """The turns with a causal error, or the instance's only turn."""
    error_count: int
    rerun_count: int


class ExplanationRecord(BaseModel):
    run_id: str
    title: str
    level: str
    metric: str
    reference_score: float
    hypothesis_score: float
    changed_score_count: int = 0
    """The scores on unrepaired transcripts that differ from those that the run stored."""
    conversation_count: int
    held_out_conversations: list[str]
    terms: list[TermEntry]
    """Ranked on all conversations, best first."""
    selected_terms: list[str]
    """The best terms of the selection part, which do not depend on the held-out conversations."""
    curve: list[CurveEntry]
    """The held-out gain of the first `selected_terms`."""
    baseline_curve: list[CurveEntry]
    """The same for the most frequent errors, without stop words."""
    lost_instances: list[LostInstance]
    """Largest loss first."""
    rerun_count: int
    """The partly repaired transcripts that the task answered, for search and validation."""
    computed_call_count: int
    """The model calls that were not cached, including those for likelihoods."""
    dollars: float
