"""Builds a job, and finds everything that would make it fail before anything is computed."""

from collections.abc import Collection
from typing import Any, cast

from endow_exp.asr.base import SpeechRecognizer
from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.cleaner.base import Cleaner, OracleCleaner, PromptedCleaner
from endow_exp.config.component_loader import ComponentPool, validate_settings
from endow_exp.config.job import CurveJob, DisfluencyJob, Job, SpeechComponents
from endow_exp.config.job_config import COMPONENT_GROUPS, JobConfig
from endow_exp.config.model_input import find_model_input_errors, takes_audio
from endow_exp.core.component import Component
from endow_exp.core.dataset import Dataset
from endow_exp.core.errors import EndowError, ErrorCollector
from endow_exp.metric.base import Metric
from endow_exp.model.absent import AbsentModel
from endow_exp.model.base import LanguageModel
from endow_exp.noise.base import Noise
from endow_exp.task.base import Task
from endow_exp.task.disfluency.task import DisfluencyTask
from endow_exp.text.tagging import Tagger
from endow_exp.tts.base import SpeechSynthesizer
from endow_exp.tts.recorded import RecordedAudio

_LANGUAGE_REMEDIES = {
    "asr": "set asr.name to a multilingual model, such as openai/whisper-small with asr=whisper",
    "tts": "set tts.voices to voices of that language",
    "tagger": "set language.spacy_model to a pipeline for that language",
}


def build_job(resolved_config: dict[str, Any], names: dict[str, str], pool: ComponentPool) -> Job:
    builder = JobBuilder(resolved_config, names, pool)
    builder.load_components()
    builder.errors.raise_errors()
    return builder.assemble_job()


class JobBuilder:
    """Loads every component that it can, and skips only the checks that depend on one that failed."""

    def __init__(
        self,
        resolved_config: dict[str, Any],
        names: dict[str, str],
        pool: ComponentPool,
        invalid_groups: Collection[str] = (),
    ) -> None:
        """`invalid_groups` are the top-level keys whose errors the caller has already reported."""
        self.resolved_config = dict(resolved_config)
        self.components: dict[str, Component] = {}
        self.errors = ErrorCollector()
        self.config: JobConfig | None = None
        self._names = names
        self._pool = pool
        self._invalid_groups = invalid_groups
        self._dataset: Dataset | None = None

    @property
    def is_valid(self) -> bool:
        return not self.errors.messages and not self._invalid_groups

    def load_components(self) -> None:
        """Fill `config` and `components`, and add every problem to `errors`."""
        for key in sorted(set(self.resolved_config) - {*JobConfig.model_fields, *COMPONENT_GROUPS}):
            self._add_error(f"unknown setting {key}; `endow run --cfg job` lists the valid settings")
        with self.errors.capture_errors():
            self.config = validate_settings(JobConfig, self.resolved_config)
        task = self._load_component("task")
        if isinstance(task, DisfluencyTask):
            self._load_disfluency_components(task)
        else:
            self._load_curve_components(cast(Task | None, task))
        self.errors.add_messages(find_model_input_errors(self.components, self.resolved_config))
        self._check_prices()

    def assemble_job(self) -> Job:
        """Requires `is_valid`. The loader has checked that each component has a base class of its group."""
        assert self.config
        unused_groups = set(COMPONENT_GROUPS) - set(self.components) - {"cleaner"}
        common_fields: dict[str, Any] = {
            "config": self.config,
            "resolved_config": {key: value for key, value in self.resolved_config.items() if key not in unused_groups},
            "names": self._names,
            "components": self.components,
            "model": self.components["model"],
        }
        task = self.components["task"]
        if isinstance(task, DisfluencyTask):
            return DisfluencyJob(task=task, **common_fields)
        return CurveJob(
            task=cast(Task, task),
            transcript_origin=self._get_transcript_origin(),
            cleaner=cast("Cleaner | None", self.components.get("cleaner")),
            tagger=cast(Tagger | None, self.components.get("tagger")),
            metric=cast(Metric, self.components["metric"]),
            **common_fields,
        )

    def _get_transcript_origin(self) -> SpeechComponents | PrecomputedTranscripts:
        asr = self.components.get("asr")
        if isinstance(asr, PrecomputedTranscripts):
            return asr
        tts = cast(SpeechSynthesizer | RecordedAudio, self.components["tts"])
        return SpeechComponents(tts, cast(Noise, self.components["noise"]), cast(SpeechRecognizer | None, asr))

    def _load_disfluency_components(self, task: DisfluencyTask) -> None:
        with self.errors.capture_errors():
            _ = task.dataset
        if self.resolved_config["cleaner"]:
            self._add_error(f"task={self._names['task']} has no transcripts to clean; leave cleaner=none")
        self._load_component("model")

    def _load_curve_components(self, task: Task | None) -> None:
        if task is not None:
            with self.errors.capture_errors():
                self._dataset = task.dataset
                task.check_dataset(self._dataset)
        model = self._load_model(task)
        if takes_audio(model) or not isinstance(self._load_component("asr"), PrecomputedTranscripts):
            self._load_component("tts")
            self._load_component("noise")
        self._load_metric(task)
        self._load_cleaner()
        self._check_language()
        if task is not None and self._dataset is not None and isinstance(model, LanguageModel):
            with self.errors.capture_errors():
                task.check_model(model)

    def _load_component(self, group: str) -> Component | None:
        if group in self._invalid_groups:
            return None
        with self.errors.capture_errors():
            self.components[group] = self._pool.get_component(group, self.resolved_config.get(group))
            if self._dataset is not None:
                self.components[group].check_dataset(self._dataset)
        return self.components.get(group)

    def _load_model(self, task: Task | None) -> Component | None:
        if task is not None and not task.uses_model and not self._cleans_with_model():
            self.resolved_config["model"] = {"_target_": f"{AbsentModel.__module__}.{AbsentModel.__name__}"}
            self._names = {**self._names, "model": "none"}
        return self._load_component("model")

    def _cleans_with_model(self) -> bool:
        if not self.resolved_config["cleaner"] or self.resolved_config.get("corrector"):
            return False
        return isinstance(self._load_component("cleaner"), PromptedCleaner)

    def _load_metric(self, task: Task | None) -> None:
        metric_config = self.resolved_config["metric"]
        if "by_kind" in metric_config:
            if task is None:
                return
            self.resolved_config["metric"] = metric_config["by_kind"].get(task.kind, metric_config)
        metric = self._load_component("metric")
        if not isinstance(metric, Metric):
            return
        if task is not None and not metric.supports_kind(task.kind):
            self._add_error(f"metric={self._names['metric']} does not fit task={self._names['task']}; use metric=auto")
        elif metric.requires_judge:
            self._load_component("judge")

    def _load_cleaner(self) -> None:
        spacy_model = self.resolved_config["language"]["spacy_model"]
        if spacy_model:
            with self.errors.capture_errors():
                tagger_config = {"_target_": f"{Tagger.__module__}.{Tagger.__name__}", "name": spacy_model}
                self.components["tagger"] = self._pool.get_component("tagger", tagger_config)
        if not self.resolved_config["cleaner"]:
            return
        cleaner = self._load_component("cleaner")
        if isinstance(cleaner, OracleCleaner) and not spacy_model:
            self._add_error(f"cleaner={self._names['cleaner']} needs word types; set language.spacy_model")
        if isinstance(cleaner, PromptedCleaner) and self.resolved_config.get("corrector"):
            self._load_component("corrector")

    def _check_language(self) -> None:
        code = self.resolved_config["language"]["code"]
        for group, remedy in _LANGUAGE_REMEDIES.items():
            with self.errors.capture_errors():
                languages = self.components[group].get_supported_languages() if group in self.components else None
                if languages is not None and code not in languages:
                    supported = ", ".join(sorted(languages)) or "several languages"
                    raise EndowError(f"language.code is {code}, but the {group} is for {supported}; {remedy}")

    def _check_prices(self) -> None:
        if self.config is None or self.config.max_dollars is None:
            return
        for group, component in self.components.items():
            if not component.is_remote_api:
                continue
            if not isinstance(component, LanguageModel):
                self._add_error(
                    f"max_dollars cannot count what the {group} API charges; leave it out, or use a local {group}"
                )
            elif (name := component.get_price_name()) not in self.config.prices:
                self._add_error(f"max_dollars needs the price of {name}; add it to prices (see docs/models.md)")

    def _add_error(self, message: str) -> None:
        self.errors.add_messages([message])
