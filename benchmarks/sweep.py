"""A cold sweep of one QMSum meeting and seven cleaners. The baseline is timed on samples of its work, and scaled."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import baseline, clips
from benchmarks.asr import CHECKPOINT
from benchmarks.measurement import (
    CLEANERS,
    DATA,
    ENDOW,
    SMOLLM,
    print_header,
    print_row,
    run_in_subprocess,
    time_call,
    time_command,
)
from endow_exp.core.generation import Prompt
from endow_exp.core.hashing import create_rng
from endow_exp.noise.rooms import sample_room
from endow_exp.text.spoken_text import split_for_synthesis
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper

SNRS = (None, 10, 5, 0, -5, -10)


def sample_items(items, count):
    return [items[index] for index in create_rng("sample").permutation(len(items))[:count]]


def time_baseline(transcripts, prompts, prompt_count):
    """For each stage: the items it needs, how many were timed, and the seconds those took."""
    reference, *hypotheses = transcripts
    requests = [
        SynthesisRequest(clips.VOICES[0], piece) for text in reference for piece in split_for_synthesis(text, "en")
    ]
    synthesizer, transcribe = Piper(clips.VOICES[:1]), baseline.load_recognizer(CHECKPOINT)
    generate, clean = baseline.load_language_model(SMOLLM), baseline.load_cleaner()
    transcribe(synthesizer.speak(requests[:1])[0].resample(16000))
    synthesized_clips = synthesizer.speak(sample_items(requests, 24))
    noisy = [clip for index, snr in enumerate(SNRS) for clip in clips.degrade_clips(synthesized_clips[index::6], snr)]
    pairs = [
        (*pair, word_type)
        for texts in hypotheses
        for pair in zip(reference, texts, strict=True)
        for word_type in CLEANERS
    ]
    stages = {
        "tts": (len(requests), sample_items(requests, 24), lambda request: synthesizer.speak([request])),
        "noise": (
            len(requests),
            range(12),
            lambda index: sample_room(create_rng("room", index), 16000).generate_audio(),
        ),
        "asr": (len(requests) * len(SNRS), noisy, transcribe),
        "tags": (len(pairs), sample_items(pairs, 500), lambda pair: clean(*pair)),
        "model": (prompt_count, sample_items(prompts, 8), lambda prompt: generate([prompt])),
    }
    return {
        name: (item_count, len(sample), time_call(list, map(function, sample))[0])
        for name, (item_count, sample, function) in stages.items()
    }


def main():
    with tempfile.TemporaryDirectory() as directory:
        sweep = ["-m", "task=qmsum", f"task.path={DATA}/qmsum/test/IS1003a.json", f"cleaner={','.join(CLEANERS)}"]
        total_seconds, peak = time_command(
            ENDOW, "run", *sweep, "model=smollm", f"model.name={SMOLLM}", directory=directory
        )
        repository, endow_metrics, prompts = (
            RunRepository(f"sqlite:///{Path(directory)}/mlruns/mlflow.db"),
            Counter(),
            [],
        )
        for run in repository.select_runs():
            endow_metrics.update(repository.client.get_run(run.id).data.metrics)
            prefixes, limit = run.read_rows("prompt_starts.jsonl"), run.record.config["task"]["max_tokens"]
            prompts += [
                Prompt(prefixes[row["start"]]["text"], row["rest"], limit)
                for row in run.read_rows("prompts_and_replies.jsonl")
            ]
        transcripts = [
            list(rows["text"]) for _, rows in run.read_table("transcripts.jsonl").groupby("level", sort=False)
        ]
        prompt_count = run.read_table("scores.jsonl")["instance"].nunique() * (1 + len(SNRS) * (1 + len(CLEANERS)))
    stages, baseline_peak = run_in_subprocess(time_baseline, transcripts, list(dict.fromkeys(prompts)), prompt_count)
    print_header("Stage", "Baseline: items (timed)", "Baseline: seconds, scaled", "endow: items", "endow: seconds")
    scaled = {name: seconds * item_count / sample_count for name, (item_count, sample_count, seconds) in stages.items()}
    for name, (item_count, sample_count, _) in stages.items():
        print_row(
            name,
            f"{item_count} ({sample_count})",
            round(scaled[name]),
            int(endow_metrics[f"computed/{name}"]),
            round(endow_metrics[f"seconds/{name}"]),
        )
    print_row("whole command", "", round(sum(scaled.values())), "", round(total_seconds))
    print(
        f"\n{sum(scaled.values()) / total_seconds:.1f}x the baseline. Peak GB: baseline {baseline_peak:.1f}, endow {peak:.1f}."
    )


if __name__ == "__main__":
    main()
