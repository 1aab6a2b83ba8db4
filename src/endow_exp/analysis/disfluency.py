"""Token-level scores of the runs on one disfluency dataset. The positive class is a token that must be retained."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.bootstrap import BoolArray, Bootstrap, divide_or_nan
from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.disfluency_tokens import TokenMasks
from endow_exp.analysis.run_groups import (
    assign_unique_names,
    create_bootstrap,
    deduplicate_runs,
    group_runs_by_setting,
)
from endow_exp.core.generation import Answer
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run

MODEL = "model"
"""The `system` of the model's rows in outputs.jsonl. Every other system is a baseline."""

_TOKEN_SCOPES = ("all", "words")
_PROTOCOL_ERRORS = ("invalid_json", "wrong_count")
_SCORE_COLUMNS = ["task", "system", "baseline", "tokens", "measure", "value", "lower", "upper"]
_MIN_MODELS_FOR_CORRELATION = 3


class DisfluencyStudy:
    def __init__(self, name: str, runs: list[Run]) -> None:
        self.name = name
        self.definitions = runs[0].definitions
        self.turns = runs[0].read_rows(artifact_names.TURNS)
        model_names = assign_unique_names({run: run.record.model for run in runs})
        self.models = {model: run for run, model in model_names.items()}
        output_rows = {run: run.read_rows(artifact_names.OUTPUTS) for run in runs}
        self.outputs: dict[str, list[dict[str, Any]]] = {
            model: [row for row in output_rows[run] if row["system"] == MODEL] for model, run in self.models.items()
        }
        """One row per turn, for each model and then each baseline."""
        for row in output_rows[runs[0]]:
            if row["system"] != MODEL:
                self.outputs.setdefault(row["system"], []).append(row)
        self._tokens = TokenMasks.from_turns(self.turns)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        run = next(iter(self.models.values()))
        return create_bootstrap(run, pd.Index([turn["conversation"] for turn in self.turns]))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The disfluency paper's three tables in long form, and the invented words."""
        removal_tables = [self._build_removal_table(self._tokens.by_flag, scope) for scope in _TOKEN_SCOPES]
        return {
            "probe_scores": self._build_score_table(),
            "probe_missing": self._build_removal_table(self._tokens.by_category, "all"),
            "probe_removed": pd.concat(removal_tables),
            "probe_invented": self._build_invented_word_table(),
        }

    def resample_scores(self, system: str, scope: str) -> dict[str, FloatArray]:
        is_fluent, is_retained = self._tokens.is_fluent, self._get_retained_mask(system)
        confusion_masks = [
            is_fluent & is_retained,
            ~is_fluent & is_retained,
            is_fluent & ~is_retained,
            ~is_fluent & ~is_retained,
        ]
        tp, fp, fn, tn = self._count_tokens(confusion_masks, system, scope).T
        return {
            "accuracy": divide_or_nan(tp + tn, tp + fp + fn + tn),
            "precision": divide_or_nan(tp, tp + fp),
            "recall": divide_or_nan(tp, tp + fn),
            "f1": divide_or_nan(2 * tp, 2 * tp + fp + fn),
            "tnr": divide_or_nan(tn, tn + fp),
        }

    def count_invented_words(self, system: str) -> Counter[str]:
        return Counter(word for row in self.outputs[system] for _, word in row["invented"])

    def correlate_length_and_recall(self) -> dict[str, float]:
        """Return the correlation across models, by method. Empty if there are too few models or no variance."""
        model_scores = self.tables["probe_scores"].query("not baseline and tokens == 'all'")
        values = model_scores.pivot(index="system", columns="measure", values="value")[
            ["characters_per_turn", "recall"]
        ]
        if len(values) < _MIN_MODELS_FOR_CORRELATION or (values.nunique() < 2).any():
            return {}
        return {method: float(values.corr(method).to_numpy()[0, 1]) for method in ("pearson", "spearman")}

    def _build_score_table(self) -> pd.DataFrame:
        rows = []
        for system, outputs in self.outputs.items():
            for scope in _TOKEN_SCOPES:
                for measure, samples in self.resample_scores(system, scope).items():
                    rows.append(self._build_row(system, scope, measure, samples, max_value=1))
            lengths = np.where(self._get_withheld_mask(system), np.nan, [len(row["text"]) for row in outputs])
            mean_length = self.bootstrap.average_instances(lengths[:, np.newaxis])[:, 0]
            rows.append(self._build_row(system, "all", "characters_per_turn", mean_length, max_value=np.inf))
            for measure, count in self._count_failures(system).items():
                rows.append((self.name, system, system not in self.models, "all", measure, count))
        return pd.DataFrame(rows, columns=_SCORE_COLUMNS)

    def _count_failures(self, system: str) -> dict[str, int]:
        outputs = self.outputs[system]
        counts = {
            "invented_words": self.count_invented_words(system).total(),
            "unparsed_turns": sum(row["status"] == "unparsed" for row in outputs),
            "withheld_turns": int(self._get_withheld_mask(system).sum()),
        }
        if "truncated" in outputs[0]:  # format 1 does not store this column
            counts["truncated_turns"] = sum(row["truncated"] for row in outputs)
        error_counts = self.models[system].disfluency_record.faults if system in self.models else {}
        return counts | {f"{error}_replies": error_counts.get(error, 0) for error in _PROTOCOL_ERRORS}

    def _build_removal_table(self, group_masks: dict[str, BoolArray], scope: str) -> pd.DataFrame:
        """Return the fraction of each group's tokens that is absent from each system's output."""
        rows = []
        for system in self.outputs:
            is_removed = ~self._get_retained_mask(system)
            for group, is_member in group_masks.items():
                removed_count, total = self._count_tokens([is_member & is_removed, is_member], system, scope).T
                row = self._build_row(system, scope, group, divide_or_nan(removed_count, total), max_value=1)
                rows.append((*row, int(removed_count[0]), int(total[0])))
        return pd.DataFrame(rows, columns=[*_SCORE_COLUMNS, "count", "total"])

    def _build_invented_word_table(self) -> pd.DataFrame:
        rows = [
            (self.name, model, word, count)
            for model in self.models
            for word, count in self.count_invented_words(model).most_common()
        ]
        return pd.DataFrame(rows, columns=["task", "system", "word", "count"])

    def _build_row(
        self, system: str, scope: str, measure: str, samples: FloatArray, max_value: float
    ) -> tuple[Any, ...]:
        estimate = self.bootstrap.estimate_score(samples, max_value)
        return self.name, system, system not in self.models, scope, measure, *estimate

    def _count_tokens(self, masks: list[BoolArray], system: str, scope: str) -> FloatArray:
        """Count the scored tokens of each mask (column) in each resample (row)."""
        turn_indices = self._tokens.turn_indices
        is_scored = np.ones(len(turn_indices), dtype=bool)
        if self.definitions["withheld"] == "excluded":
            is_scored &= ~self._get_withheld_mask(system)[turn_indices]
        if scope == "words":
            is_scored &= self._tokens.is_word
        turn_counts = [np.bincount(turn_indices[mask & is_scored], minlength=len(self.turns)) for mask in masks]
        return self.bootstrap.sum_instances(np.column_stack(turn_counts).astype(np.float64))

    def _get_retained_mask(self, system: str) -> BoolArray:
        """Return whether each token is in the output. The `kept` column has one character per token, "0" or "1"."""
        bits = "".join(row["kept"] for row in self.outputs[system]).encode()
        return np.asarray(np.frombuffer(bits, np.uint8) == ord("1"))

    def _get_withheld_mask(self, system: str) -> BoolArray:
        """Return whether the reply for each turn was withheld."""
        return np.array([Answer("", row["status"]).withheld for row in self.outputs[system]])


def build_disfluency_studies(runs: list[Run]) -> list[DisfluencyStudy]:
    disfluency_runs = deduplicate_runs([run for run in runs if run.record.kind == "probe"])
    return [DisfluencyStudy(name, group) for name, group in group_runs_by_setting(disfluency_runs).items()]
