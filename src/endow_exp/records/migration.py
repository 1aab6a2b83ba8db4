"""Upgrades of stored records to the current format, applied in memory."""

from typing import Any

from endow_exp.records.schema import create_setting_entry

_FORMAT_1_DEFINITIONS = {
    "normalizer": "paper",
    "wer_average": "conversation",
    "macro_f1_labels": "all",
    "withheld": "excluded",
}
"""The fixed behavior of format 1, as values of keys that format 2 has both in `config` and in `setting`."""

_FORMAT_1_CONFIG = {
    **_FORMAT_1_DEFINITIONS,
    "decoding": "free",
    "asr_prices": {},
    "refinement": {"max_levels": 0, "loss": 0.05},
}
_FORMAT_1_SETTINGS = {**_FORMAT_1_DEFINITIONS, "interval_version": 1}
_FORMAT_1_TARGETS = {
    "endow_exp.asr.given.Given": "endow_exp.asr.precomputed.PrecomputedTranscripts",
    "endow_exp.asr.hugging_face.HuggingFaceASR": "endow_exp.asr.huggingface.HuggingFaceASR",
    "endow_exp.cache.ray_workers.RayWorkers": "endow_exp.execution.ray_backend.RayBackend",
    "endow_exp.cleaner.fillers.Fillers": "endow_exp.cleaner.fillers.FillerCleaner",
    "endow_exp.cleaner.glossary.Glossary": "endow_exp.cleaner.glossary.GlossaryCleaner",
    "endow_exp.cleaner.prompted.Rewriter": "endow_exp.cleaner.llm.LLMCleaner",
    "endow_exp.cleaner.word_type.RandomCleaner": "endow_exp.cleaner.oracle.RandomCleaner",
    "endow_exp.cleaner.word_type.WordTypeCleaner": "endow_exp.cleaner.oracle.WordTypeCleaner",
    "endow_exp.metric.labels.Labels": "endow_exp.metric.classification.ClassificationMetric",
    "endow_exp.metric.pairwise.Pairwise": "endow_exp.metric.pairwise.PairwiseMetric",
    "endow_exp.metric.rouge.Rouge": "endow_exp.metric.rouge.RougeMetric",
    "endow_exp.metric.spans.Spans": "endow_exp.metric.span.SpanMetric",
    "endow_exp.model.local.LocalModel": "endow_exp.model.huggingface.HuggingFaceModel",
    "endow_exp.noise.ambient.Ambient": "endow_exp.noise.additive.AdditiveNoise",
    "endow_exp.noise.channel.PacketLoss": "endow_exp.noise.packet_loss.PacketLoss",
    "endow_exp.noise.channel.Telephone": "endow_exp.noise.telephone.Telephone",
    "endow_exp.task.disfluency.Disfluency": "endow_exp.task.disfluency.task.DisfluencyTask",
    "endow_exp.task.mrda.MRDA": "endow_exp.task.datasets.mrda.MRDATask",
    "endow_exp.task.own_data.Classify": "endow_exp.task.datasets.tabular.TabularClassificationTask",
    "endow_exp.task.own_data.QA": "endow_exp.task.datasets.tabular.TabularQATask",
    "endow_exp.task.own_data.Sample": "endow_exp.task.datasets.tabular.SampleQATask",
    "endow_exp.task.own_data.Summarize": "endow_exp.task.datasets.tabular.TabularSummarizationTask",
    "endow_exp.task.qaconv.QAConv": "endow_exp.task.datasets.qaconv.QAConvTask",
    "endow_exp.task.qmsum.QMSum": "endow_exp.task.datasets.qmsum.QMSumTask",
    "endow_exp.tts.recorded.Recorded": "endow_exp.tts.recorded.RecordedAudio",
}
"""The current import path of each built-in component that has moved since format 1."""


def migrate_record(fields: dict[str, Any]) -> dict[str, Any]:
    """Add the definitions that a format-1 run was computed with, so that it gives the numbers that it stored.

    Raises:
        ValueError: If `setting` or `config` of a format-1 record is not a JSON object.
    """
    if fields["format"] > 1:
        return fields
    setting, config = fields.get("setting"), fields.get("config")
    if not isinstance(setting, dict) or not isinstance(config, dict):
        raise ValueError("expected setting and config to be JSON objects")
    added_entries = {name: create_setting_entry(value) for name, value in _FORMAT_1_SETTINGS.items()}
    return fields | {"setting": setting | added_entries, "config": _migrate_targets(config) | _FORMAT_1_CONFIG}


def _migrate_targets(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    migrated = {key: _migrate_targets(value) for key, value in node.items()}
    if isinstance(node.get("_target_"), str):
        migrated["_target_"] = _FORMAT_1_TARGETS.get(node["_target_"], node["_target_"])
    return migrated
