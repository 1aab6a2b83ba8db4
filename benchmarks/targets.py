"""Do the SNRs found for target WERs reach them on the utterances outside the search's sample?"""

import tempfile

from benchmarks.measurement import DATA, ENDOW, FAKE_CONFIG_ARGS, print_header, print_row, time_command
from endow_exp.pipeline.calibration import sample_utterance_indices
from endow_exp.task.datasets.qmsum import QMSumTask
from endow_exp.text.error_rates import wer
from endow_exp.tracking.run_repository import RunRepository

TARGETS = (0.2, 0.4, 0.6)
MEETING = DATA / "qmsum/test/TS3011d.json"


def main():
    with tempfile.TemporaryDirectory() as directory:
        job = [*FAKE_CONFIG_ARGS, "model=fake", "task=qmsum", f"task.path={MEETING}"]
        time_command(ENDOW, "run", *job, f"noise.target_wers={list(TARGETS)}".replace(" ", ""), directory=directory)
        (run,) = RunRepository(f"sqlite:///{directory}/mlruns/mlflow.db").select_runs()
        transcripts = run.read_table("transcripts.jsonl")
    calibration_indices = sample_utterance_indices(
        QMSumTask(path=str(MEETING), prompt="", merge_prompt="", max_tokens=1).dataset, seed=0
    )
    held_out_texts = (
        transcripts[~transcripts["utterance"].isin(calibration_indices)].groupby("level", sort=False)["text"].agg(list)
    )
    print_header("Target", "SNR found", f"WER of the other {len(held_out_texts['reference'])} utterances")
    for target, level in zip(TARGETS, held_out_texts.index[2:], strict=True):
        print_row(target, level, wer(held_out_texts["reference"], held_out_texts[level]))


if __name__ == "__main__":
    main()
