"""Measures how far a task's score on synthetic speech differs from its score on real speech, at equal WER.

The callers' turns in Harper Valley's calls with audio go through the same noise, recognizer and model twice: as
recorded, and as spoken by Piper. Each bootstrap resample interpolates both curves at the same WERs.
"""

import argparse
import contextlib
import json
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.measurement import DATA, ENDOW, print_header, print_row
from endow_exp import load_results
from endow_exp.analysis.curve_metrics import sort_by_wer

CORPUS = DATA / "harper-valley"
CALLER_DIRECTORY = Path("caller_turns")
SWEEP_ARGS = (
    "tts=recorded,piper",
    "task=harper_valley",
    f"task.path={CALLER_DIRECTORY}",
    "task.audio_only=true",
    "asr=whisper_tiny",
    "asr.window=speech",
    "noise.snrs=[10,2,-5]",
    "noise.rooms=8",
    "model.name=google/flan-t5-small",
    "language.spacy_model=null",
    "clips_per_level=0",
)
METRIC = "accuracy"
REPORTED_WER_COUNT = 3
AVERAGED_WER_COUNT = 50


def write_caller_corpus():
    """Write a copy of the corpus without the agent's turns, which repeat the intent and double the cost."""
    (CALLER_DIRECTORY / "transcript").mkdir(parents=True)
    for name in ("audio", "metadata"):
        (CALLER_DIRECTORY / name).symlink_to(CORPUS / name)
    for file in (CORPUS / "transcript").glob("*.json"):
        turns = [turn for turn in json.loads(file.read_bytes()) if turn["speaker_role"] == "caller"]
        (CALLER_DIRECTORY / "transcript" / file.name).write_text(json.dumps(turns))


def load_curves():
    """Return the curves of recorded and synthetic speech. They resample the same calls in each row."""
    studies = {study.record.names["tts"]: study for study in load_results(experiment="endow").studies}
    recorded, synthetic = studies["recorded"], studies["piper"]
    assert recorded.instance_ids.equals(synthetic.instance_ids)
    assert np.array_equal(recorded.bootstrap.weights, synthetic.bootstrap.weights)
    return [study.get_uncleaned_curve(study.models[0], METRIC) for study in (recorded, synthetic)]


def interpolate_scores(curve, wers):
    """Return a row of scores at `wers` for the measured curve and for each resample."""
    rows = zip(*sort_by_wer(curve.wer, curve.score), strict=True)
    return np.array([np.interp(wers, row_wers, row_scores) for row_wers, row_scores in rows])


def format_difference(bootstrap, samples):
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(*bootstrap.estimate_difference(samples, 1))


def print_levels(recorded, synthetic):
    print_header("Level", "WER, recorded", "WER, Piper", "Accuracy, recorded", "Accuracy, Piper", "Piper - recorded")
    for index, level in enumerate(recorded.levels):
        values = recorded.wer, synthetic.wer, recorded.score, synthetic.score
        difference = format_difference(recorded.bootstrap, (synthetic.score - recorded.score)[:, index])
        print_row(level, *(f"{value[0, index]:.3f}" for value in values), difference if index else "")


def print_differences_at_equal_wer(recorded, synthetic):
    """Compare only within the WER range in which both curves have transcribed audio."""
    min_wer = max(curve.wer[0, 1:].min() for curve in (recorded, synthetic))
    max_wer = min(curve.wer[0, 1:].max() for curve in (recorded, synthetic))
    print_header("WER", "Accuracy, recorded", "Accuracy, Piper", "Piper - recorded")
    wers_by_name = {f"{wer:.2f}": [wer] for wer in np.linspace(min_wer, max_wer, REPORTED_WER_COUNT)}
    wers_by_name[f"Mean, {min_wer:.2f} to {max_wer:.2f}"] = np.linspace(min_wer, max_wer, AVERAGED_WER_COUNT)
    for name, wers in wers_by_name.items():
        recorded_scores, synthetic_scores = (interpolate_scores(c, wers).mean(axis=1) for c in (recorded, synthetic))
        difference = format_difference(recorded.bootstrap, synthetic_scores - recorded_scores)
        print_row(name, f"{recorded_scores[0]:.3f}", f"{synthetic_scores[0]:.3f}", difference)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the working directory, which keeps the runs")
    parser.add_argument("--analyze-only", action="store_true", help="use the runs that the directory has")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(options.directory):
        if not options.analyze_only:
            if not CALLER_DIRECTORY.is_dir():
                write_caller_corpus()
            subprocess.run([ENDOW, "run", "-m", *SWEEP_ARGS], check=True)
        curves = load_curves()
    print_levels(*curves)
    print()
    print_differences_at_equal_wer(*curves)


if __name__ == "__main__":
    main()
