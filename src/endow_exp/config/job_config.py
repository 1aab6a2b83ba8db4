"""The typed config of a job. Defaults are in conf/config.yaml only."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from endow_exp.text.error_rates import ErrorRateName, Normalizer

type ComponentConfig = dict[str, Any]
"""A `_target_` and its settings, which the component's own dataclass validates."""

COMPONENT_GROUPS = ("task", "model", "metric", "tts", "noise", "asr", "cleaner", "judge", "corrector")


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Price(_StrictModel):
    """Dollars per million tokens."""

    input: float
    output: float
    cached_input: float | None = None

    def compute_cost(self, input_tokens: int, output_tokens: int, cached_input_tokens: int = 0) -> float:
        discount = 0 if self.cached_input is None else cached_input_tokens * (self.input - self.cached_input)
        return (input_tokens * self.input + output_tokens * self.output - discount) / 1e6


class LanguageConfig(BaseModel):
    """Its other keys are only interpolated into the settings of components."""

    code: str
    spacy_model: str | None


class CacheConfig(_StrictModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    dir: str | None


class TrackingConfig(_StrictModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    experiment: str


class RefinementConfig(_StrictModel):
    max_levels: int = Field(ge=0)
    loss: float = Field(gt=0, lt=1)


class JobConfig(BaseModel):
    """The keys of the config besides `COMPONENT_GROUPS`."""

    seed: int
    error_rate: ErrorRateName
    normalizer: Normalizer
    wer_average: Literal["corpus", "conversation"]
    macro_f1_labels: Literal["present", "all"]
    withheld: Literal["wrong", "excluded"]
    decoding: Literal["constrained", "free"]
    interval: Literal["conversations", "instances"]
    max_dollars: float | None = Field(ge=0)
    clips_per_level: int | None = Field(ge=0)
    prices: dict[str, Price]
    asr_prices: dict[str, float]
    """Dollars per audio hour."""
    refinement: RefinementConfig
    language: LanguageConfig
    cache: CacheConfig
    tracking: TrackingConfig
    workers: ComponentConfig
    """Empty for the local backend."""
