"""Imported once by the fork server of `processes.start_process`."""

from importlib import import_module

from hydra.core.plugins import Plugins

for module_name in (
    "endow_exp.sweep.launcher",
    "endow_exp.analysis.figures",
    "mlflow.store.tracking.sqlalchemy_store",
    "openai",
    "spacy",
):
    import_module(module_name)
Plugins.instance()
