"""Instantiation of components from their `_target_`, and the pool that the jobs of a sweep share."""

import inspect
import logging
import sys
from annotationlib import Format
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from endow_exp.asr.base import SpeechRecognizer
from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.cleaner.base import OracleCleaner, PromptedCleaner, ReferenceCleaner, TextCleaner
from endow_exp.cleaner.speakers import SpeakerCleaner
from endow_exp.config.job_config import ComponentConfig
from endow_exp.config.plugin_adapters import PluginAdapter, adapt_plugin
from endow_exp.config.plugin_identity import PACKAGE, get_plugin_identity, locate_module
from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.hashing import compute_digest
from endow_exp.core.redaction import redact_config, redact_secrets
from endow_exp.execution.backend import ExecutionBackend
from endow_exp.metric.base import Metric
from endow_exp.model.base import LanguageModel
from endow_exp.noise.base import Noise
from endow_exp.task.base import Task
from endow_exp.task.disfluency.task import DisfluencyTask
from endow_exp.text.tagging import Tagger
from endow_exp.tts.base import SpeechSynthesizer
from endow_exp.tts.recorded import RecordedAudio

logger = logging.getLogger(__name__)

_BASE_CLASSES: dict[str, tuple[type[Component], ...]] = {
    "task": (Task, DisfluencyTask),
    "tts": (SpeechSynthesizer, RecordedAudio),
    "noise": (Noise,),
    "asr": (SpeechRecognizer, PrecomputedTranscripts),
    "cleaner": (SpeakerCleaner, TextCleaner, PromptedCleaner, OracleCleaner, ReferenceCleaner),
    "tagger": (Tagger,),
    "model": (LanguageModel,),
    "judge": (LanguageModel,),
    "corrector": (LanguageModel,),
    "metric": (Metric,),
    "workers": (ExecutionBackend,),
}


class ComponentPool:
    """Returns the same component for the same config, so that a sweep loads each model's weights once."""

    def __init__(self) -> None:
        self._components: dict[str, Component] = {}

    def get_component(self, group: str, config: object) -> Component:
        key = compute_digest(config, [base.__name__ for base in _BASE_CLASSES[group]])
        if key not in self._components:
            self._components[key] = load_component(group, config)
        return self._components[key]

    def evict_unused_components(self, used_components: Iterable[Component]) -> None:
        used_ids = {id(component) for component in used_components}
        self._components = {key: value for key, value in self._components.items() if id(value) in used_ids}

    def __reduce__(self) -> tuple[type[ComponentPool], tuple[()]]:
        # A job that a launcher sends to another process loads its own components.
        return ComponentPool, ()


def load_component(group: str, config: object) -> Component:
    """Instantiate and check a component. The result is an instance of a base class of `group`."""
    if not isinstance(config, dict) or "_target_" not in config:
        option = f"model@{group}" if group in ("judge", "corrector") else group
        raise EndowError(f"{group} has no _target_; choose an option, as in {option}=NAME (see `endow list`)")
    logger.debug("loading %s from %s", group, config["_target_"])
    instance = _instantiate_target(group, config)
    component = instance if isinstance(instance, _BASE_CLASSES[group]) else adapt_plugin(group, instance)
    component.check()
    if config["_target_"].startswith(PACKAGE):
        identity = component.get_cache_identity()
    else:
        identity = get_plugin_identity(instance if isinstance(instance, Component) else component, config)
    component.cache_identity = redact_config({group: identity})[group]
    return component


def add_import_directories(directories: Sequence[str]) -> None:
    """Make plug-ins importable from the working directory and `directories`. Installed packages take precedence."""
    sys.path += [directory for directory in (str(Path.cwd()), *directories) if directory not in sys.path]


def get_import_directory(component: Component) -> str | None:
    """Return the `sys.path` entry of a plug-in, or None for a built-in component."""
    instance = component.plugin if isinstance(component, PluginAdapter) else component
    module = type(instance).__module__
    return None if module.startswith(PACKAGE) else str(locate_module(module)[1])


def resolve_target(target: str) -> object:
    module, _, name = target.rpartition(".")
    # Bytecode timestamps have a resolution of one second, which could hide an edit to a plug-in.
    previous_flag, sys.dont_write_bytecode = sys.dont_write_bytecode, not target.startswith(PACKAGE)
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise EndowError(
            f"cannot import _target_ {target} ({format_error(error)}); "
            "put its module in the working directory or beside its config"
        ) from error
    finally:
        sys.dont_write_bytecode = previous_flag


def validate_settings[Validated](target: type[Validated], values: dict[str, Any], key_prefix: str = "") -> Validated:
    """Build a dataclass or pydantic model. Pydantic's coercion, such as 0 to 0.0, is part of the cache keys."""
    try:
        return _get_type_adapter(target).validate_python(values)  # type: ignore[no-any-return, arg-type]
    except ValidationError as error:
        details = error.errors()[0]
        actual = "" if details["type"] == "missing" else redact_secrets(f", not {details['input']!r}")
        raise EndowError(f"{key_prefix}{details['loc'][0]}: {details['msg'].lower()}{actual}") from error


@cache
def _get_type_adapter(target: type) -> TypeAdapter[Any]:
    return TypeAdapter(target)


def _instantiate_target(key: str, config: ComponentConfig) -> object:
    target = resolve_target(config["_target_"])
    settings = {
        name: _instantiate_target(f"{key}.{name}", value) if isinstance(value, dict) and "_target_" in value else value
        for name, value in config.items()
        if name != "_target_"
    }
    if isinstance(target, type) and inspect.isabstract(target):
        missing_methods = ", ".join(sorted(vars(target)["__abstractmethods__"]))
        raise EndowError(f"{key}: {config['_target_']} does not implement {missing_methods}; see docs/plugins.md")
    if isinstance(target, type) and issubclass(target, Component):
        field_names = [field.name for field in fields(target)]
        if unknown_names := sorted(set(settings) - set(field_names)):
            raise EndowError(
                f"unknown setting {key}.{unknown_names[0]}; expected one of: {', '.join(field_names) or 'none'}"
            )
        return validate_settings(target, settings, f"{key}.")
    if not callable(target):
        raise EndowError(f"{key}: {config['_target_']} is not a class; correct its _target_")
    try:
        # A plug-in's annotations may name types that are imported only for type checkers.
        inspect.signature(target, annotation_format=Format.STRING).bind(**settings)
    except TypeError as error:
        raise EndowError(f"{key}: {config['_target_']} {error}; correct its settings") from error
    return target(**settings)
