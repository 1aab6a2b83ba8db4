"""Loads a task and its default metric from the shipped configs, and scores them without a pipeline."""

from functools import cache

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from endow_exp.config.component_loader import load_component
from support import ROOT


@cache
def _compose_config(*group_overrides):
    GlobalHydra.instance().clear()  # an earlier command in this process leaves it initialized
    with initialize_config_dir(str(ROOT / "conf"), version_base=None):
        config = OmegaConf.to_container(compose("config", list(group_overrides)))
    return {key: config[key] for key in ("task", "tts", "metric", "language", "seed", "decoding", "normalizer")}


def load_task_and_metric(*overrides):
    """Composition is slow, so it is cached for each choice of options, and the `task.*` overrides are merged in."""
    settings = [override.removeprefix("+") for override in overrides if "task." in override.partition("=")[0]]
    group_overrides = [override for override in overrides if override.removeprefix("+") not in settings]
    config = OmegaConf.create(_compose_config(*group_overrides))
    config.merge_with_dotlist(settings)
    task = load_component("task", OmegaConf.to_container(config.task, resolve=True))
    return task, load_component("metric", OmegaConf.to_container(config.metric.by_kind[task.kind], resolve=True))


def predict_references(task, model):
    """Return the answer to each instance, from the reference transcripts."""
    transcripts = task.dataset.split_by_conversation(task.dataset.reference)
    return [answer for answers in task.predict_answers(transcripts, model) for answer in answers]


def score_references(task, metric, model):
    return metric.score(list(zip(task.dataset.instances, predict_references(task, model), strict=True)))
