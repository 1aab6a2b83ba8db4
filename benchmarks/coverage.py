"""Measures how often the 95% intervals cover a known population value, with correlated instances in a conversation.

Each simulated conversation has a difficulty, a sensitivity to errors and its own WERs. An instance is correct while
its latent uniform variable, mostly shared between conditions, is below a threshold that falls with WER. Two cleaners
are equally effective. The population value is that of a sample of 400,000 conversations.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from benchmarks.loss_wer_coverage import measure_loss_wer_coverage
from benchmarks.measurement import print_header, print_row
from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.curve_metrics import compute_area, compute_ces
from endow_exp.analysis.macro_f1 import resample_macro_f1
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.core.hashing import create_rng

LEVEL_WERS = np.array([0, 0.08, 0.17, 0.25, 0.4, 0.65, 0.9])
TESTED_LEVEL_INDEX = 3
INSTANCES_PER_CONVERSATION = 8
TRIAL_COUNT = 1500
POWER_TRIAL_COUNT = 200
TARGET_POWER = 0.8
MACRO_F1_TRIAL_COUNT = 400
LABEL_COUNT = 77


class Sample(NamedTuple):
    conversation_wers: np.ndarray
    instance_scores: np.ndarray


def simulate_samples(rng, conversation_count):
    """Return the uncleaned sample, and the sample after each of two cleaners."""
    wer = LEVEL_WERS * rng.lognormal(0, 0.2, (conversation_count, 1))
    wer *= rng.lognormal(0, 0.08, wer.shape)
    reference_logit = rng.normal(0.8, 0.8, (conversation_count, 1))
    sensitivity = rng.lognormal(0.7, 0.4, (conversation_count, 1))
    shape = conversation_count * INSTANCES_PER_CONVERSATION, len(LEVEL_WERS)
    shared_latent = rng.random((shape[0], 1))
    samples = []
    for wer_factor, sensitivity_factor in ((1, 1), (0.7, 0.5), (0.7, 0.5)):
        probability = repeat_for_instances(expit(reference_logit - sensitivity * wer * sensitivity_factor))
        is_independent = rng.random(shape) < 0.3 * repeat_for_instances(wer)
        latent = np.where(is_independent, rng.random(shape), shared_latent)
        samples.append(Sample(wer * wer_factor, (latent < probability).astype(float)))
    return samples


def repeat_for_instances(conversation_values):
    return np.repeat(conversation_values, INSTANCES_PER_CONVERSATION, axis=0)


def create_bootstrap(conversation_count, by_instance=False):
    return Bootstrap(repeat_for_instances(np.arange(conversation_count)), by_instance)


def create_curve(bootstrap, conversation_wers, instance_scores):
    wer, score = bootstrap.average_conversations(conversation_wers), bootstrap.average_instances(instance_scores)
    return ResampledCurve([], wer, score, [], 1, bootstrap)


def compute_population_values():
    """Return the score at the tested level, the AUC and the CES."""
    samples = simulate_samples(create_rng("truth"), 400_000)
    uncleaned, cleaned, _ = ([values.mean(axis=0, keepdims=True) for values in sample] for sample in samples)
    _, score = uncleaned
    return score[0, TESTED_LEVEL_INDEX], compute_area(*uncleaned)[0], compute_ces(*uncleaned, *cleaned).samples[0]


def measure_coverage(conversation_count, population_score, population_auc, population_ces):
    rng, bootstrap = create_rng("coverage", conversation_count), create_bootstrap(conversation_count)
    outcomes = []
    for _ in range(TRIAL_COUNT):
        samples = simulate_samples(rng, conversation_count)
        uncleaned, first, second = (create_curve(bootstrap, *sample) for sample in samples)
        max_ces = first.compute_max_ces(uncleaned)
        first_ces, second_ces = first.compute_ces(uncleaned).samples, second.compute_ces(uncleaned).samples
        # The published method: a normal interval over instances, and the area between the edges of the band.
        scores, wer = samples[0].instance_scores, uncleaned.wer[:1]
        margins = 1.96 * scores.std(axis=0, ddof=1, keepdims=True) / np.sqrt(len(scores))
        outcomes.append(
            [
                covers_value(bootstrap.estimate_score(uncleaned.score[:, TESTED_LEVEL_INDEX], 1), population_score),
                covers_value(uncleaned.estimate_auc(), population_auc),
                covers_value(bootstrap.estimate_difference(first_ces, max_ces), population_ces),
                bootstrap.estimate_difference(first_ces - second_ces, 2 * max_ces).sign != 0,
                abs(uncleaned.score[0, TESTED_LEVEL_INDEX] - population_score) <= margins[0, TESTED_LEVEL_INDEX],
                abs(compute_area(wer, uncleaned.score[:1])[0] - population_auc) <= compute_area(wer, margins)[0],
            ]
        )
    print_row(conversation_count, *(f"{rate:.1%}" for rate in np.mean(outcomes, axis=0)))


def covers_value(estimate, value):
    return estimate.lower <= value <= estimate.upper


def find_required_sample_sizes():
    """Return the fewest conversations with which each NTP detects the drop by the tested level at `TARGET_POWER`."""
    sample_sizes = {}
    for conversation_count in (8, 12, 17, 24, 34, 48, 68, 96, 136, 192):
        rng, detection_counts = create_rng("power", conversation_count), Counter()
        for _ in range(POWER_TRIAL_COUNT):
            sample = simulate_samples(rng, conversation_count)[0]
            curve = create_curve(create_bootstrap(conversation_count), *sample)
            published_curve = create_curve(create_bootstrap(conversation_count, by_instance=True), *sample)
            ntps = {
                "paired NTP": curve.estimate_paired_ntp().value,
                "NTP": curve.measured_ntp,
                "NTP as published": published_curve.measured_ntp,
            }
            detection_counts.update(name for name, ntp in ntps.items() if ntp <= curve.wer[0, TESTED_LEVEL_INDEX])
        for name, detection_count in detection_counts.items():
            if detection_count / POWER_TRIAL_COUNT >= TARGET_POWER:
                sample_sizes.setdefault(name, conversation_count)
        if len(sample_sizes) == len(ntps):
            break
    return sample_sizes


def sample_confusion_matrix(rng, mean_recall, concentration):
    """Return P(predicted label | reference label). With a low `concentration`, most errors go to a few labels."""
    recall = rng.beta(4 * mean_recall, 4 * (1 - mean_recall), LABEL_COUNT)
    errors = (rng.dirichlet(np.full(LABEL_COUNT, concentration)) + 1e-9) * (1 - np.eye(LABEL_COUNT))
    return np.diag(recall) + (1 - recall)[:, None] * errors / errors.sum(axis=1, keepdims=True)


def measure_macro_f1_coverage(rows_per_label, concentration):
    """The population value is the macro-F1 of the confusion matrix itself."""
    rng = create_rng("macro-F1 coverage", rows_per_label, concentration)
    references = np.repeat(np.arange(LABEL_COUNT), rows_per_label)
    bootstrap, is_scored = Bootstrap(np.arange(len(references))), np.ones(len(references), dtype=bool)
    cells = []
    for mean_recall in (0.3, 0.6, 0.9):
        covered_count, widths = 0, []
        for _ in range(MACRO_F1_TRIAL_COUNT):
            confusion = sample_confusion_matrix(rng, mean_recall, concentration)
            population_f1 = np.mean(2 * confusion.diagonal() / (1 + confusion.sum(axis=0)))
            predictions = rng.multinomial(1, confusion[references]).argmax(axis=1)
            samples, bias_bound = resample_macro_f1(
                bootstrap, references, predictions, is_scored, LABEL_COUNT, "present"
            )
            curve = ResampledCurve([], np.zeros((len(samples), 1)), samples[:, None], [], 1, bootstrap, bias_bound)
            lower, upper = (bound[0, 0] for bound in curve.confidence_band)
            covered_count += lower <= population_f1 <= upper
            widths.append(upper - lower)
        cells.append(f"{covered_count / MACRO_F1_TRIAL_COUNT:.1%} ({np.mean(widths):.2f})")
    print_row(rows_per_label, "spread" if concentration >= 1 else "on a few labels", *cells)


def main():
    population_values = compute_population_values()
    print_header(
        "Conversations", "Point", "AUC", "CES", "Equal cleaners called different", "Published: point", "Published: AUC"
    )
    for conversation_count in (12, 35, 505):
        measure_coverage(conversation_count, *population_values)
    print("\nConversations needed:", find_required_sample_sizes())
    measure_loss_wer_coverage()
    print_header("Macro-F1: rows per label", "Errors", "Recall 0.3 (width)", "0.6", "0.9")
    for concentration in (5.0, 0.05):
        measure_macro_f1_coverage(1, concentration)


if __name__ == "__main__":
    main()
