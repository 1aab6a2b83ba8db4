"""A job: a validated config with its components."""

from dataclasses import dataclass
from typing import Any

from endow_exp.asr.base import SpeechRecognizer
from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.cleaner.base import Cleaner, OracleCleaner
from endow_exp.config.job_config import JobConfig, Price
from endow_exp.core.component import Component
from endow_exp.metric.base import Metric
from endow_exp.model.base import LanguageModel
from endow_exp.noise.base import Noise
from endow_exp.task.base import Task
from endow_exp.task.disfluency.task import DisfluencyTask
from endow_exp.text.tagging import Tagger
from endow_exp.tts.base import SpeechSynthesizer
from endow_exp.tts.recorded import RecordedAudio


@dataclass(frozen=True)
class SpeechComponents:
    tts: SpeechSynthesizer | RecordedAudio
    noise: Noise
    asr: SpeechRecognizer | None
    """None if the model takes audio."""


@dataclass(frozen=True, kw_only=True)
class _BaseJob:
    config: JobConfig
    resolved_config: dict[str, Any]
    """The config as it is stored with the run: resolved, and without the groups that the job does not use."""
    names: dict[str, str]
    """The selected option of each group."""
    components: dict[str, Component]
    """Every component of the job, by group."""
    model: LanguageModel

    @property
    def models(self) -> dict[str, LanguageModel]:
        """By role: "model", and "judge" and "corrector" if the job has them."""
        models = {role: model for role, model in self.components.items() if isinstance(model, LanguageModel)}
        return {"model": self.model, **models}

    def get_price(self, model: LanguageModel) -> Price | None:
        """Return None for a model that is not billed, or that `prices` does not list."""
        return self.config.prices.get(model.get_price_name() or "")


@dataclass(frozen=True, kw_only=True)
class CurveJob(_BaseJob):
    """Measures a task's score against WER."""

    task: Task
    transcript_origin: SpeechComponents | PrecomputedTranscripts
    cleaner: Cleaner | None
    tagger: Tagger | None
    metric: Metric

    @property
    def word_type_tagger(self) -> Tagger | None:
        """Without a downstream task, hypotheses are tagged only for a cleaner that repairs by word type."""
        return self.tagger if self.task.uses_model or isinstance(self.cleaner, OracleCleaner) else None

    @property
    def title(self) -> str:
        """The cleaner comes first, because MLflow's table truncates the end of a long name."""
        cleaner_name = self.names["cleaner"] if self.cleaner else "no cleaner"
        return " · ".join((cleaner_name, self.names["model"], self.names["task"]))


@dataclass(frozen=True, kw_only=True)
class DisfluencyJob(_BaseJob):
    """Measures how well a model removes disfluencies."""

    task: DisfluencyTask

    @property
    def title(self) -> str:
        return " · ".join((self.names["task"], self.names["model"]))


type Job = CurveJob | DisfluencyJob
