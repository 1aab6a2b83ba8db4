"""Seven cleaners over six levels of one meeting, with errors drawn at each level's usual rate."""

import json
import tempfile
from pathlib import Path

from benchmarks import baseline
from benchmarks.measurement import CLEANERS, DATA, print_header, print_row, run_in_subprocess, time_call
from endow_exp.cache.store import Store
from endow_exp.cleaner.oracle import WordTypeCleaner
from endow_exp.execution.executor import CachingExecutor
from endow_exp.pipeline.cleaning import CleaningStage
from endow_exp.pipeline.dry_run import simulate_asr_errors
from endow_exp.text.spoken_text import strip_annotations
from endow_exp.text.tagging import Tagger

LEVELS = (None, 10.0, 5.0, 0.0, -5.0, -10.0)


def time_baseline(reference, hypotheses):
    clean = baseline.load_cleaner()
    pairs = [pair for texts in hypotheses for pair in zip(reference, texts, strict=True)]
    return time_call(lambda: [clean(*pair, word_type) for word_type in CLEANERS for pair in pairs])[0]


def time_endow(reference, hypotheses):
    tagger = Tagger()
    tagger.tag(["Loaded before the clock starts, like the baseline's."])
    with tempfile.TemporaryDirectory() as directory:
        executor = CachingExecutor(Store(Path(directory)))
        stages = [
            CleaningStage(reference, WordTypeCleaner(word_type), tagger, None, executor) for word_type in CLEANERS
        ]
        return time_call(
            lambda: [stage.clean_level(str(level), texts) for stage in stages for level, texts in enumerate(hypotheses)]
        )[0]


def main():
    turns = json.loads((DATA / "qmsum/test/ES2004a.json").read_bytes())["meeting_transcripts"]
    all_references = [text for turn in turns if (text := strip_annotations(turn["content"]))]
    print_header("Utterances", "Baseline, seconds", "endow, seconds", "Ratio", "Peak GB, baseline and endow")
    for reference in (all_references[100:130], all_references):
        hypotheses = [
            [simulate_asr_errors(text, level, (level, index)) for index, text in enumerate(reference)]
            for level in LEVELS
        ]
        (baseline_seconds, baseline_peak), (endow_seconds, endow_peak) = (
            run_in_subprocess(time_function, reference, hypotheses) for time_function in (time_baseline, time_endow)
        )
        print_row(
            len(reference),
            baseline_seconds,
            endow_seconds,
            f"{baseline_seconds / endow_seconds:.1f}x",
            f"{baseline_peak:.1f}, {endow_peak:.1f}",
        )


if __name__ == "__main__":
    main()
