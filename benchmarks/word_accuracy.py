"""Measures the coverage of the interval of a loss in word accuracy, and how often it passes a system wrongly.

Conversation lengths and error rates are log-normal, and errors come in bursts of 3 words. Trials are matrix columns.
"""

import numpy as np

from benchmarks.measurement import print_header, print_row
from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.noninferiority import RelativeLoss
from endow_exp.analysis.word_segments import compute_segment_fraction
from endow_exp.core.hashing import create_rng

TRUE_ERROR_RATE = 0.0505
"""Just beyond the default allowed loss."""
TRIAL_COUNT = 1000
WORDS_PER_BURST = 3


def simulate_bounds(conversation_count, median_word_count, log_deviation, trial_count):
    """`log_deviation` is the standard deviation of the logarithm of the conversations' error rates."""
    rng = create_rng("word_accuracy", conversation_count, median_word_count, log_deviation)
    burst_counts = np.ceil(median_word_count / WORDS_PER_BURST * rng.lognormal(0, 0.4, (conversation_count, 1)))
    factors = rng.lognormal(-(log_deviation**2) / 2, log_deviation, (conversation_count, trial_count))
    word_counts = WORDS_PER_BURST * burst_counts
    error_counts = WORDS_PER_BURST * rng.binomial(burst_counts.astype(int), np.minimum(TRUE_ERROR_RATE * factors, 1))
    bootstrap = Bootstrap(np.arange(conversation_count))
    scores = 1 - bootstrap.sum_instances(error_counts) / bootstrap.sum_instances(word_counts)
    segment_fraction = compute_segment_fraction(word_counts, word_counts)
    loss = RelativeLoss.from_samples(bootstrap, scores, np.ones_like(scores), word_counts, segment_fraction)
    return loss.compute_bounds()


def main():
    print_header("Conversations", "Median words", "SD of log WER", "Coverage", "Passes at 5%", "Median interval")
    for conversation_count, median_word_count in ((8, 8000), (12, 200), (35, 8000), (35, 10), (200, 200)):
        for log_deviation in (0.3, 0.6, 1.0):
            lower, upper = simulate_bounds(conversation_count, median_word_count, log_deviation, TRIAL_COUNT)
            coverage = np.mean((lower <= TRUE_ERROR_RATE) & (upper >= TRUE_ERROR_RATE))
            interval = f"[{np.median(lower):.1%}, {np.median(upper):.1%}]"
            rates = f"{coverage:.1%}", f"{np.mean(upper < 0.05):.1%}"
            print_row(conversation_count, median_word_count, log_deviation, *rates, interval)


if __name__ == "__main__":
    main()
