"""The summary statistics of each curve."""

from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.comparisons import compare_curves, count_cleaner_pairs, find_crossings
from endow_exp.analysis.curve_metrics import compute_area
from endow_exp.analysis.estimate import Estimate
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.analysis.study import CurveKey, Study
from endow_exp.core.dataset import UNCLEANED
from endow_exp.records import artifact_names

DEFAULT_LOSS = 0.05
_UNDEFINED = Estimate(np.nan)


class StudyAnalysis:
    """The tables of one study, each computed once."""

    def __init__(self, study: Study, loss: float) -> None:
        self.study = study
        self.loss = loss
        self.summary = summarize_study(study, loss)
        self.comparisons = compare_curves(study)
        self.crossings = find_crossings(study)
        self.diagnostics = study.concatenate_rows(artifact_names.DIAGNOSTICS)


def summarize_study(study: Study, loss: float = DEFAULT_LOSS) -> pd.DataFrame:
    """Return one row per model, cleaner and metric. A crossing point that is never reached is NaN."""
    shared_wer_range = np.nan
    if study.has_curve_statistics:
        shared_wer_range = min(float(curve.wer[0].max()) for curve in study.curves.values())
    return pd.DataFrame([_summarize_curve(study, key, loss, shared_wer_range) for key in study.curves])


def _summarize_curve(study: Study, key: CurveKey, loss: float, shared_wer_range: float) -> dict[str, Any]:
    curve = study.curves[key]
    gain, ces, ces_note = _UNDEFINED, _UNDEFINED, ""
    if key.cleaner != UNCLEANED:
        uncleaned = study.get_uncleaned_curve(key.model, key.metric)
        # The same correction as in the comparisons, so that an interval and a finding agree.
        comparison_count = count_cleaner_pairs(study, key.model) if study.bootstrap.version > 1 else 1
        gain = study.bootstrap.estimate_difference(curve.compute_gain(uncleaned), curve.max_score, comparison_count)
        ces, ces_note = _estimate_ces(curve, uncleaned, comparison_count)
    auc = ntp = paired_ntp = loss_wer = _UNDEFINED
    if study.has_curve_statistics:
        auc, ntp, paired_ntp = curve.estimate_auc(), curve.estimate_ntp(), curve.estimate_paired_ntp()
        loss_wer = study.refined_curves[key].estimate_loss_wer(loss)
    normalized_auc = np.nan
    if shared_wer_range > 0:
        normalized_auc = compute_area(curve.wer[:1], curve.score[:1], shared_wer_range)[0] / shared_wer_range
    baseline_score = study.record.trivial_scores.get(key.metric, np.nan)
    lower_bounds, _ = curve.confidence_band
    return {
        "task": study.name,
        **key._asdict(),
        "reference": curve.score[0, 0],
        "trivial": baseline_score,
        "beats_trivial": None if np.isnan(baseline_score) else bool(lower_bounds[0, 0] > baseline_score),
        **auc.to_columns("auc"),
        "auc_normalised": normalized_auc,
        "shared_wer_range": shared_wer_range,
        **ntp.to_columns("ntp"),
        **paired_ntp.to_columns("paired_ntp"),
        "loss": loss,
        **loss_wer.to_columns("loss_wer"),
        **gain.to_columns("gain"),
        **ces.to_columns("ces"),
        "ces_note": ces_note,
        "run_id": study.runs[key.model, key.cleaner].id,
    }


def _estimate_ces(curve: ResampledCurve, uncleaned: ResampledCurve, comparison_count: int) -> tuple[Estimate, str]:
    """Return the estimate, and a note if it is undefined or excludes a level."""
    result = curve.compute_ces(uncleaned)
    if result.samples is None:
        return _UNDEFINED, f"undefined: {result.undefined_reason}"
    estimate = curve.bootstrap.estimate_difference(result.samples, curve.compute_max_ces(uncleaned), comparison_count)
    excluded_levels = ", ".join(curve.levels[index] for index in result.excluded_level_indices)
    return estimate, f"computed without {excluded_levels}, where WER did not drop" if excluded_levels else ""
