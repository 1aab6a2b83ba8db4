"""endow against transformers at the same precision, and against the GPU's arithmetic floor."""

import tempfile
from functools import partial
from itertools import batched

import torch
import transformers

from benchmarks import baseline
from benchmarks.gpu import floor, inputs, untrained
from benchmarks.measurement import print_header, print_row, time_call
from endow_exp.asr.base import SAMPLING_RATE, get_token_limit
from endow_exp.asr.whisper import Whisper
from endow_exp.model.huggingface import HuggingFaceModel


def measure_throughput(process_batch, items, batch_size):
    """Items a second in the faster of two passes, and peak GB on the GPU."""

    def process_items():
        for batch in batched(items, batch_size, strict=False):
            process_batch(batch)

    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    seconds = min(time_call(process_items)[0] for _ in range(2))
    return len(items) / seconds, torch.cuda.max_memory_allocated() / 1e9


def sample_evenly(items, count):
    return items[:: len(items) // count][:count]


def benchmark_asr(directory):
    name, clips = untrained.save_whisper(directory), sorted(inputs.load_clips() * 16, key=lambda clip: clip.duration)
    pipeline = transformers.pipeline("automatic-speech-recognition", name, dtype="float16", device="cuda")

    def get_options(batch):
        return {"num_beams": 1, "max_new_tokens": get_token_limit(batch[-1].duration)}

    def run_pipeline(batch):
        return pipeline([clip.samples for clip in batch], batch_size=len(batch), generate_kwargs=get_options(batch))

    def run_generate(batch):
        features = pipeline.feature_extractor(
            [clip.samples for clip in batch], sampling_rate=SAMPLING_RATE, return_tensors="pt", device="cuda"
        ).input_features
        output_ids = pipeline.model.generate(features.to("cuda", torch.float16), **get_options(batch))
        return pipeline.tokenizer.batch_decode(output_ids, skip_special_tokens=True)

    print_header(f"{len(clips)} clips", "Clips a second", "Peak GB")
    print_row("Pipeline, one at a time", *measure_throughput(run_pipeline, sample_evenly(clips, 8), 1))
    print_row("Pipeline, batches of 128", *measure_throughput(run_pipeline, clips, 128))
    for size in (64, 128, 256):
        print_row(f"`generate`, GPU spectrograms, batches of {size}", *measure_throughput(run_generate, clips, size))
    for window in ("full", "speech"):
        # Untrained weights reach the token limit on every clip, which `transcribe` would retry with the full window.
        transcribe = partial(Whisper(name)._transcribe_in_batches, window=window)
        print_row(f"endow, `window={window}`", *measure_throughput(transcribe, clips, 384))


def benchmark_llm(directory):
    name, workloads = untrained.save_language_model(directory, **untrained.MISTRAL_7B), inputs.load_prompts()
    generate = baseline.load_language_model(name, "bfloat16", "cuda")
    baseline_rates = {}
    for task, prompts in workloads.items():
        by_length = sorted(prompts, key=lambda prompt: len(prompt.text))
        middle, batch_size = len(prompts) // 2, 128 if task == "MRDA" else 16
        median_prompts = by_length[middle - batch_size // 2 : middle + batch_size // 2]
        baseline_rates[task], _ = measure_throughput(generate, median_prompts, batch_size)
    del generate
    model, ceilings = HuggingFaceModel(name, packed_kv_cache=True), floor.measure_ceilings()
    print(f"\n{ceilings[0] / 1e12:.0f} TFLOP/s, {ceilings[1] / 1e12:.2f} TB/s\n")
    print_header("Prompts a second", "Padded batches", "endow", "Floor", "endow's time over the floor", "Peak GB")
    for task, prompts in workloads.items():
        rate, peak_memory = measure_throughput(model.reply, prompts, model.get_batch_size())
        requests = list(model._build_requests(prompts))
        floor_rate = len(prompts) / floor.compute_floor_seconds(model._generator.model.config, requests, *ceilings)
        print_row(f"{len(prompts)} of {task}", baseline_rates[task], rate, floor_rate, floor_rate / rate, peak_memory)


def main():
    # cuDNN's attention builds a plan for each new sequence length, which would slow down the baselines.
    torch.backends.cuda.enable_cudnn_sdp(False)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, transformers {transformers.__version__}\n")
    for run_benchmark in (benchmark_asr, benchmark_llm):
        with tempfile.TemporaryDirectory() as directory:
            run_benchmark(directory)


if __name__ == "__main__":
    main()
