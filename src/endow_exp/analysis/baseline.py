"""Tests systems against a baseline's scores on the same instances."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from endow_exp.analysis.noninferiority import RelativeLoss
from endow_exp.analysis.study import Study
from endow_exp.analysis.system_analysis import SystemAnalysis
from endow_exp.analysis.systems import (
    SCORE_DEFINITIONS,
    System,
    compute_instance_digest,
    name_system_pair,
    select_comparable_metric,
)
from endow_exp.analysis.verdicts import build_verdict_columns
from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.core.errors import EndowError
from endow_exp.metric.word_accuracy import WORD_ACCURACY

type _Pair = tuple[System, System, str]
"""A system, its baseline and an acoustic condition."""


def compare_with_baseline(
    analyses: list[SystemAnalysis], baselines: list[SystemAnalysis], levels: list[str]
) -> list[pd.DataFrame]:
    """Return a table of verdicts for each of `analyses`, at `levels` or else at every level and the reference.

    All rows are one Bonferroni family, since a single false `fail` fails the check.
    """
    baseline_digests = {baseline: compute_instance_digest(baseline.studies[0]) for baseline in baselines}
    pair_lists = []
    for analysis in analyses:
        candidates = _select_baseline_systems(analysis, baseline_digests)
        pairs = [pair for system in analysis.members for pair in _pair_levels(system, candidates, levels)]
        pair_lists.append(_drop_repeated_references(pairs))
    comparison_count = sum(map(len, pair_lists))
    return [
        pd.DataFrame([_test_pair(*pair, analysis.loss, comparison_count) for pair in pairs])
        for analysis, pairs in zip(analyses, pair_lists, strict=True)
    ]


def _select_baseline_systems(analysis: SystemAnalysis, baseline_digests: dict[SystemAnalysis, str]) -> list[System]:
    study = analysis.studies[0]
    digest = compute_instance_digest(study)
    matches = [baseline for baseline, baseline_digest in baseline_digests.items() if baseline_digest == digest]
    if not matches:
        raise EndowError(
            f"the baseline has other data than {analysis.name}: the conversations, reference transcripts or gold "
            "answers differ; run the baseline's settings on the same data"
        )
    comparable = [baseline for baseline in matches if not _find_differing_definitions(study, baseline.studies[0])]
    if not comparable:
        names = ", ".join(_find_differing_definitions(study, matches[0].studies[0]))
        raise EndowError(f"the baseline's scores are defined differently ({names}); run both with the same settings")
    return [system for baseline in comparable for system in baseline.members]


def _find_differing_definitions(study: Study, other: Study) -> list[str]:
    return [name for name in SCORE_DEFINITIONS if study.record.setting[name].key != other.record.setting[name].key]


def _pair_levels(system: System, candidates: list[System], levels: list[str]) -> Iterator[_Pair]:
    own_levels = {name: system.study.levels[index] for name, index in {REFERENCE: 0, **system.level_indices}.items()}
    conditions = [condition for condition, level in own_levels.items() if not levels or level in levels]
    if not levels and system.study.primary_metric == WORD_ACCURACY:
        conditions.remove(REFERENCE)  # its word accuracy is 1 by definition
    if not conditions:
        return
    baseline = _find_most_similar_system(system, candidates)
    if levels:
        unmatched = set(conditions) - {REFERENCE, *baseline.level_indices}
    else:
        unmatched = system.level_indices.keys() ^ baseline.level_indices.keys()
    if unmatched:
        raise EndowError(
            f"only one of {system.name} and its baseline has the level {', '.join(sorted(unmatched))}; "
            "run both with the same levels, or select a shared one with --level"
        )
    yield from ((system, baseline, condition) for condition in conditions)


def _find_most_similar_system(system: System, candidates: list[System]) -> System:
    similarities = [_measure_similarity(system, candidate) for candidate in candidates]
    best = [candidate for candidate, value in zip(candidates, similarities, strict=True) if value == max(similarities)]
    if len(best) > 1:
        raise EndowError(
            f"{system.name} matches several systems of the baseline equally ({'; '.join(s.name for s in best)}); "
            "give --baseline the id of a job that has one of them"
        )
    return best[0]


def _measure_similarity(system: System, other: System) -> tuple[bool, bool, bool, int]:
    """Compare the level names, then the cleaners, then the number of equal settings."""
    level_names, other_level_names = ([s.study.levels[i] for i in s.level_indices.values()] for s in (system, other))
    record, other_record = system.run.record, other.run.record
    entry_pairs = [(record.model, other_record.model)]
    entry_pairs += [
        (entry, other_record.setting[n]) for n, entry in record.setting.items() if n in other_record.setting
    ]
    equal_count = sum((first.key == second.key) + (first.name == second.name) for first, second in entry_pairs)
    return level_names == other_level_names, system.cleaner == other.cleaner, other.cleaner == UNCLEANED, equal_count


def _drop_repeated_references(pairs: list[_Pair]) -> list[_Pair]:
    """The cleaners and the precomputed systems of one model share its reference level."""
    unique_pairs: dict[tuple[object, ...], _Pair] = {}
    for system, baseline, condition in pairs:
        key = (system.study, system.model) if condition == REFERENCE else (system, condition)
        unique_pairs.setdefault(key, (system, baseline, condition))
    return list(unique_pairs.values())


def _test_pair(
    system: System, baseline: System, condition: str, allowed_loss: float, comparison_count: int
) -> dict[Any, Any]:
    study, bootstrap = system.study, system.study.bootstrap
    metric = select_comparable_metric(study)
    curve, baseline_key = study.curves[system.get_curve_key(metric)], baseline.get_curve_key(metric)
    index, baseline_index = system.level_indices.get(condition, 0), baseline.level_indices.get(condition, 0)
    baseline_scores = baseline.study.resample_scores(baseline_key, bootstrap)[:, [baseline_index]]
    instance_scores = baseline.study.compute_weighted_scores(baseline_key)[:, [baseline_index]]
    segment_fraction = study.measure_segment_fraction(system.get_curve_key(metric))
    loss = RelativeLoss.from_samples(
        bootstrap, curve.score[:, [index]], baseline_scores, instance_scores, segment_fraction
    )
    verdict_columns = build_verdict_columns(loss, allowed_loss, bootstrap.conversation_count, comparison_count)
    name, baseline_name = name_system_pair(system, baseline)
    is_shared_reference = condition == REFERENCE and study.record.named_levels
    return {
        "system": system.model if is_shared_reference else name,
        "baseline": baseline.model if is_shared_reference else baseline_name,
        "level": study.levels[index],
        "wer": curve.wer[0, index],
        "metric": metric,
        "score": curve.score[0, index],
        "reference": baseline_scores[0, 0],
        **verdict_columns.to_dict("records")[0],
    }
