"""Times the bootstrap, disfluency scoring and table loading, each at a realistic size."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.coverage import create_curve
from benchmarks.measurement import DATA, print_header, print_row, time_call
from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.cleaner.fillers import FillerCleaner
from endow_exp.core.hashing import create_rng
from endow_exp.task.datasets.tabular import TabularClassificationTask
from endow_exp.task.disfluency.matching import match_output
from endow_exp.task.disfluency.treebank import read_treebank
from endow_exp.task.disfluency.turns import Turn

INSTANCE_COUNT = 2083
CONVERSATION_COUNT = 505
LEVEL_COUNT = 7
CURVE_COUNT = 8
CORPUS_TOKEN_COUNT = 83_000
LONG_TURN_TOKEN_COUNT = 2000


def estimate_all_intervals():
    rng = create_rng("bootstrap benchmark")
    bootstrap = Bootstrap(np.arange(INSTANCE_COUNT) % CONVERSATION_COUNT)
    curves = []
    for _ in range(CURVE_COUNT):
        wers = np.sort(rng.random((CONVERSATION_COUNT, LEVEL_COUNT)))
        curves.append(create_curve(bootstrap, wers, rng.random((INSTANCE_COUNT, LEVEL_COUNT))))
    for curve in curves:
        curve.estimate_auc()
        curve.estimate_ntp()
        curve.estimate_paired_ntp()
        curve.estimate_loss_wer(0.05)
        curve.compute_ces(curves[0])


def read_turns():
    """Return turns of GUM, repeated up to `CORPUS_TOKEN_COUNT` tokens."""
    turns = []
    for path in sorted(DATA.glob("ud/gum-spoken/*")):
        turns += read_treebank(path, lambda relation, _: relation == "discourse")
    turns *= 5
    cumulative_token_counts = np.cumsum([len(turn.tokens) for turn in turns])
    return turns[: np.searchsorted(cumulative_token_counts, CORPUS_TOKEN_COUNT) + 1]


def time_disfluency_scoring(turns):
    cleaned_texts = FillerCleaner(["uh", "um"]).clean([turn.text for turn in turns])
    # The first word is dropped and another is appended, so that no output equals its input.
    outputs = [text.partition(" ")[2] + " indeed" for text in cleaned_texts]
    seconds, _ = time_call(
        lambda: [match_output(turn.tokens, output) for turn, output in zip(turns, outputs, strict=True)]
    )
    print_row(f"Scoring {sum(len(turn.tokens) for turn in turns):,} probe tokens in {len(turns):,} turns", seconds)


def time_table_loading(row_count):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "rows.csv")
        rows = [f"This is what caller {index} said today,{index % 9}\n" for index in range(row_count)]
        path.write_text("text,label\n" + "".join(rows))
        task = TabularClassificationTask(path=str(path), prompt="", max_tokens=1)
        seconds, _ = time_call(lambda: task.dataset)
    print_row(f"Reading a table of {row_count:,} rows", seconds)


def main():
    print_header("What", "Seconds")
    seconds, _ = time_call(estimate_all_intervals)
    print_row("2,000 resamples of 2,083 instances in 49 conditions, with every interval", seconds)
    turns = read_turns()
    time_disfluency_scoring(turns)
    tokens = tuple(token._replace(multiword_form="", word_count=1) for turn in turns for token in turn.tokens)
    time_disfluency_scoring([Turn("", "", tokens[:LONG_TURN_TOKEN_COUNT])])
    for row_count in (10_000, 100_000):
        time_table_loading(row_count)


if __name__ == "__main__":
    main()
