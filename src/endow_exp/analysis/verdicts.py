"""The table of verdicts: one row for each system and level."""

from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.noninferiority import INCONCLUSIVE, RelativeLoss
from endow_exp.analysis.systems import System, parse_snr
from endow_exp.records.schema import ASRCost

LOSS_COLUMNS = ("relative_loss", "relative_loss_lower", "relative_loss_upper")


def build_systems_table(systems: list[System], allowed_loss: float) -> pd.DataFrame:
    """Test each system's primary metric against its own score on the reference text."""
    return pd.DataFrame([row for system in systems for row in _build_system_rows(system, allowed_loss)])


def build_verdict_columns(
    loss: RelativeLoss, allowed_loss: float, conversation_count: int, comparison_count: int = 1
) -> pd.DataFrame:
    """Return one row for each element of `loss`."""
    verdicts = loss.decide_verdicts(allowed_loss, comparison_count)
    further_counts = loss.estimate_further_conversations(allowed_loss, conversation_count, comparison_count)
    columns: dict[str, Any] = {
        **dict(zip(LOSS_COLUMNS, (loss.value, *loss.compute_bounds(comparison_count)), strict=True)),
        "allowed_loss": allowed_loss,
        "verdict": verdicts,
        "conversations": conversation_count,
        "further_conversations": np.where(verdicts == INCONCLUSIVE, further_counts, np.nan),
    }
    return pd.DataFrame(columns)


def _build_system_rows(system: System, allowed_loss: float) -> list[dict[Any, Any]]:
    study, bootstrap = system.study, system.study.bootstrap
    key = system.get_curve_key(study.primary_metric)
    curve = study.curves[key]
    instance_references, segment_fraction = (
        study.compute_weighted_scores(key)[:, :1],
        study.measure_segment_fraction(key),
    )
    loss = RelativeLoss.from_samples(bootstrap, curve.score, curve.score[:, :1], instance_references, segment_fraction)
    verdict_rows = build_verdict_columns(loss, allowed_loss, bootstrap.conversation_count).to_dict("records")
    lower, upper = curve.confidence_band
    rows = []
    for condition, index in system.level_indices.items():
        level = study.levels[index]
        cost = system.run.curve_record.asr_costs.get(level, ASRCost())
        row: dict[Any, Any] = {
            "system": system.name,
            "level": level,
            "snr": parse_snr(condition),
            "wer": curve.wer[0, index],
            "metric": key.metric,
            "score": curve.score[0, index],
            "score_lower": lower[0, index],
            "score_upper": upper[0, index],
            "reference": curve.score[0, 0],
            **verdict_rows[index],
            "instances": curve.instance_counts[index],
            **{f"asr_{name}": np.nan if value is None else value for name, value in cost},
            "study": study.name,
            "model": system.model,
            "cleaner": system.cleaner,
            "run_id": system.run.id,
        }
        rows.append(row)
    return rows
