"""Explains a run on several splits, and measures remedies on the held-out conversations."""

from pathlib import Path
from statistics import mean

import pandas as pd

import endow_exp
from endow_exp.analysis.explanation.findings import format_fraction
from endow_exp.analysis.explanation.results import ExplanationResults
from endow_exp.attribution.cases import Case
from endow_exp.attribution.statistics import ConversationSample
from endow_exp.core.dataset import UNCLEANED
from endow_exp.model.function import PredictFunction
from endow_exp.records import artifact_names
from endow_exp.records.explanation import ExplanationRecord
from endow_exp.records.reader import Run
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tracking.store import resolve_tracking_uri

SPLIT_COUNT = 5


def get_latest_run() -> Run:
    return RunRepository(resolve_tracking_uri()).select_runs()[-1]


def explain_splits(predict: PredictFunction, level: str | None = None) -> ExplanationResults:
    """Print the recovered loss of the latest run on each split, and return the first explanation."""
    explanations = [
        endow_exp.explain(None, f"seed={seed}", level=level, predict=predict) for seed in range(SPLIT_COUNT)
    ]
    print(*explanations[0].findings, sep="\n")
    fractions = []
    for seed, explanation in enumerate(explanations):
        record = explanation.record
        ranked, frequent = record.curve[-1].recovered_fraction, record.baseline_curve[-1].recovered_fraction
        print(f"seed {seed}: by credit {format_fraction(ranked)}, by frequency {format_fraction(frequent)}")
        fractions.append((ranked.value or 0.0, frequent.value or 0.0))
    ranked_mean, frequent_mean = map(mean, zip(*fractions, strict=True))
    print(f"mean: by credit {ranked_mean:.1%}, by frequency {frequent_mean:.1%}")
    print(f"reruns for each lost instance: {mean(lost.rerun_count for lost in record.lost_instances):.1f}")
    return explanations[0]


def write_selected_terms(record: ExplanationRecord) -> Path:
    """Write the 20 best terms of the selection part. Unlike hotwords.txt, they owe nothing to the held-out part."""
    terms = record.selected_terms
    print(f"terms: {', '.join(terms)}")
    path = Path("selected_terms.txt")
    path.write_text("\n".join(terms), encoding="utf-8")
    return path


def print_held_out_gain(
    name: str, record: ExplanationRecord, baseline: Run, run: Run, cleaner: str = UNCLEANED
) -> None:
    """Print the paired change in score from `baseline` to `run`, on the held-out conversations that both have."""
    before, after = _read_scores(baseline, record, UNCLEANED), _read_scores(run, record, cleaner)
    changes = (after - before).dropna()
    changes = changes[changes.index.get_level_values("conversation").isin(record.held_out_conversations)]
    cases = [Case(conversation_id, (), 0, 0) for conversation_id, _ in changes.index]
    sample = ConversationSample(cases, range(len(cases)), seed=0)
    gain = sample.estimate_mean(sample.sum_by_conversation(dict(enumerate(changes))))
    print(
        f"{name}: {gain.value:+.4f} [{gain.low:+.4f}, {gain.high:+.4f}] on {len(changes)} instances; "
        f"{(changes > 0).sum()} fixed, {(changes < 0).sum()} broken"
    )


def measure_cleaners(job_arguments: list[str], predict: PredictFunction, record: ExplanationRecord, path: Path) -> None:
    for cleaner, *settings in (["terms"], ["glossary"], ["glossary", "cleaner.phonetic=false"]):
        endow_exp.run_sweep(*job_arguments, f"cleaner={cleaner}", f"cleaner.path={path}", *settings, predict=predict)
        run = get_latest_run()
        print_held_out_gain(" ".join([cleaner, *settings]), record, run, run, cleaner)


def _read_scores(run: Run, record: ExplanationRecord, cleaner: str) -> pd.Series:
    scores = run.read_table(artifact_names.SCORES)
    scores = scores[(scores["level"] == record.level) & (scores["cleaner"] == cleaner)]
    return scores.set_index(["conversation", "instance"])[record.metric]
