"""The schema of record.json. Field names and aliases are the stored keys."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from endow_exp.core.hashing import compute_digest

RECORD_FORMAT = 2

_COMMON_SETTINGS = ("task", "data", "withheld", "interval", "interval_version")
_CURVE_SETTINGS = ("error_rate", "normalizer", "wer_average", "macro_f1_labels")


class _FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True)


class SettingEntry(_FrozenModel):
    name: str
    """The name to display."""
    key: str
    """A digest that is equal in two runs only if the entry gives the same results in both."""


class UsageTotals(_FrozenModel):
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float


class ModelUsage(_FrozenModel):
    used: UsageTotals
    """Every completion that the run needed, cached or not."""
    spent: UsageTotals
    """The completions that the run computed."""


class ASRCost(_FrozenModel):
    """None where a value is unknown."""

    seconds_per_audio_hour: float | None = None
    dollars_per_audio_hour: float | None = None


class RunRecord(_FrozenModel):
    """The fields that every kind of run has."""

    format: int
    """The format that the run was written in. A migration leaves it unchanged."""
    seed: int
    setting: dict[str, SettingEntry]
    """Everything that must be equal for two runs to share a plot."""
    model: SettingEntry
    cleaner: SettingEntry
    usage: dict[str, ModelUsage]
    """By role: model, judge or corrector."""
    identities: dict[str, dict[str, Any]]
    """The cache identity of each component, by config group."""
    versions: dict[str, str]
    """The versions of Python and of the main libraries."""
    working_directory: str = Field(validation_alias="folder", serialization_alias="folder")
    imports: list[str]
    """The directories that plug-ins were imported from."""
    names: dict[str, str]
    """The selected option of each config group."""
    config: dict[str, Any]
    """The resolved config, with secrets redacted."""
    tables: list[str] = []
    """The names of the JSON Lines artifacts of a curve run. Format 1 does not list them."""

    @model_validator(mode="after")
    def _check_common_settings(self) -> Self:
        _require_settings(self.setting, _COMMON_SETTINGS)
        return self


class CurveRecord(RunRecord):
    kind: Literal["curve"] = "curve"
    levels: list[str]
    """The reference level, then each noise level or ASR system."""
    refinement_levels: list[str] = []
    """The levels that refinement added, which are not in `levels`."""
    refinement_stop_reason: str = ""
    """Empty if refinement is disabled."""
    named_levels: bool
    """Whether the levels are ASR systems rather than noise levels."""
    has_transcripts: bool = True
    """False if the model took audio. Only the reference level then has transcripts and error rates."""
    metrics: dict[str, float]
    """The maximum score of each metric."""
    change_metric: str
    """The metric by which an instance counts as lost or recovered."""
    labels: list[str]
    trivial_scores: dict[str, float]
    """The scores of the task's baseline answer, by metric."""
    verdicts: dict[str, int]
    """The number of the pairwise judge's replies with each verdict."""
    clips: list[str]
    """The artifact names of the stored audio excerpts."""
    asr_costs: dict[str, ASRCost] = {}
    """By level."""

    @model_validator(mode="after")
    def _check_curve_settings(self) -> Self:
        _require_settings(self.setting, _CURVE_SETTINGS)
        return self


class DisfluencyRecord(RunRecord):
    kind: Literal["probe"] = "probe"
    faults: dict[str, int]
    """The number of protocol errors of each type."""


def create_setting_entry(name: object, *identity: object) -> SettingEntry:
    """Return an entry keyed by `identity`, or by `name` if no identity is given."""
    key = compute_digest(*identity) if identity else compute_digest(name)
    return SettingEntry(name=str(name), key=key)


def _require_settings(setting: dict[str, SettingEntry], required_names: tuple[str, ...]) -> None:
    for name in required_names:
        if name not in setting:
            raise ValueError(f"setting.{name} is missing")
