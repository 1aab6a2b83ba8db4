"""Checks the settings that cannot be combined with `model.input=audio`, or with a function as the model."""

from collections.abc import Iterator, Mapping
from typing import Any

from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.cleaner.base import PromptedCleaner
from endow_exp.core.component import Component
from endow_exp.model.base import LanguageModel
from endow_exp.model.function import FunctionModel
from endow_exp.noise.base import Noise
from endow_exp.task.disfluency.task import DisfluencyTask


def takes_audio(component: Component | None) -> bool:
    return isinstance(component, LanguageModel) and component.takes_audio


def find_model_input_errors(components: Mapping[str, Component], config: Mapping[str, Any]) -> Iterator[str]:
    for role in ("judge", "corrector"):
        if takes_audio(components.get(role)):
            yield f"the {role} reads only text; leave {role}.input=text"
    if takes_audio(components.get("model")):
        yield from _find_audio_errors(components, config)
    if isinstance(components.get("model"), FunctionModel):
        if isinstance(components.get("task"), DisfluencyTask):
            yield "the disfluency probe needs a language model; remove predict="
        if isinstance(components.get("cleaner"), PromptedCleaner) and "corrector" not in components:
            yield "this cleaner needs a language model, which predict is not; add one, as in model@corrector=flan_t5"


def _find_audio_errors(components: Mapping[str, Component], config: Mapping[str, Any]) -> Iterator[str]:
    if isinstance(components.get("task"), DisfluencyTask):
        yield "the disfluency probe has no audio; leave model.input=text"
    if config.get("cleaner"):
        yield "model.input=audio has no transcript to clean; leave cleaner=none"
    if config.get("max_dollars") is not None:
        yield "max_dollars cannot count audio tokens; leave it out with model.input=audio"
    if str((config.get("asr") or {}).get("_target_")).endswith(f".{PrecomputedTranscripts.__name__}"):
        yield "asr=given has no audio for model.input=audio; remove it, and set tts=recorded for your own recordings"
    noise = components.get("noise")
    if isinstance(noise, Noise) and noise.get_target_wers():
        yield "model.input=audio has no WER to calibrate the noise to; set noise.snrs to a list of SNRs"
