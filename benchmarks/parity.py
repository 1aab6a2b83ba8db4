"""WER parity of Whisper's fast path against transformers' own fp32 `generate`."""

import argparse
import sys

import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from benchmarks import clips
from endow_exp.asr import base
from endow_exp.asr.base import Transcription
from endow_exp.asr.whisper import Whisper
from endow_exp.inference import cpu_kernels
from endow_exp.text.error_rates import wer


class BaselineWhisper:
    def __init__(self, name):
        self.processor = WhisperProcessor.from_pretrained(name)
        self.model = WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.float32)
        cpu_kernels.replace_linear_layers(self.model, cpu_kernels.PackedLinear)  # still fp32; halves the wait

    def transcribe(self, batch):
        limits = [base.get_token_limit(clip.duration) for clip in batch]
        features = self.processor(
            [clip.samples for clip in batch], sampling_rate=base.SAMPLING_RATE, return_tensors="pt"
        )
        rows = self.model.generate(features.input_features, max_new_tokens=max(limits)).tolist()
        rows = [[token for token in row if token < self.processor.tokenizer.eos_token_id] for row in rows]
        return [
            Transcription(self.processor.decode(row[:limit]), len(row) >= limit)
            for row, limit in zip(rows, limits, strict=True)
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", default="openai/whisper-small.en")
    parser.add_argument("--clips", type=int, default=300)
    parser.add_argument("--levels", default="dry,10,5,0,-5,-10", help="each takes about 10 minutes on 2 cores")
    arguments = parser.parse_args()
    recorded_texts, recorded_clips = clips.load_recorded_clips()
    texts, synthesized_clips = clips.synthesize_clips(arguments.clips - len(recorded_clips))
    pairs = sorted(
        zip(texts + recorded_texts, synthesized_clips + recorded_clips, strict=True), key=lambda pair: pair[1].duration
    )
    texts, dry_clips = zip(*pairs, strict=True)
    baseline, fast_path = BaselineWhisper(arguments.name), Whisper(arguments.name, window="speech", precision="int8")
    print("| Level | WER, full window | WER, fast path | Difference | Loops, full | Loops, fast path |")
    is_at_parity, extra_loops = True, 0
    for snr in (None if level == "dry" else int(level) for level in arguments.levels.split(",")):
        noisy_clips = clips.degrade_clips(dry_clips, snr)
        baseline_transcriptions = [
            transcription
            for start in range(0, len(noisy_clips), 4)
            for transcription in baseline.transcribe(noisy_clips[start : start + 4])
        ]
        results = baseline_transcriptions, fast_path.transcribe(noisy_clips)
        baseline_wer, fast_path_wer = (
            wer(texts, [transcription.text for transcription in result]) for result in results
        )
        loop_counts = [sum(transcription.reached_token_limit for transcription in result) for result in results]
        level = "dry" if snr is None else f"{snr} dB"
        print(
            f"| {level} | {baseline_wer:.3f} | {fast_path_wer:.3f} | {fast_path_wer - baseline_wer:+.3f} | {loop_counts[0]} | {loop_counts[1]} |",
            flush=True,
        )
        is_at_parity &= abs(fast_path_wer - baseline_wer) <= (0.02 if baseline_wer < 0.5 else 0.05)
        extra_loops += loop_counts[1] - loop_counts[0]
    is_at_parity &= extra_loops <= 0
    print("At parity." if is_at_parity else "Not at parity.")
    sys.exit(not is_at_parity)


if __name__ == "__main__":
    main()
