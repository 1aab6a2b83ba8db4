"""Metrics score each answer. `analysis` computes the aggregates and intervals."""

from endow_exp.core.dataset import Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.base import JudgeResult, Metric

__all__ = ["Answer", "Instance", "JudgeResult", "Metric"]
