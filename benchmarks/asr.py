"""whisper-small.en: endow against faster-whisper and the transformers pipeline, on clips at 5 dB."""

import numpy as np

from benchmarks import baseline, clips
from benchmarks.measurement import print_header, print_row, run_in_subprocess, time_call
from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.whisper import Whisper
from endow_exp.core.paths import get_download_directory
from endow_exp.inference.device import count_cpu_cores
from endow_exp.text.error_rates import wer

CHECKPOINT = "openai/whisper-small.en"
CONVERTED_DIRECTORY = get_download_directory() / "benchmarks" / "whisper-small.en-ct2"


def load_faster_whisper(batched):
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(str(CONVERTED_DIRECTORY), device="cpu", compute_type="int8", cpu_threads=count_cpu_cores())
    options = {"beam_size": 1, "temperature": 0.0, "without_timestamps": True, "vad_filter": False, "language": "en"}

    def transcribe_serially(audio_clips):
        return [
            "".join(segment.text for segment in model.transcribe(clip.samples, **options)[0]) for clip in audio_clips
        ]

    def transcribe_batched(audio_clips):
        ends = np.cumsum([clip.duration for clip in audio_clips]).tolist()
        timestamps = [{"start": start, "end": end} for start, end in zip([0, *ends], ends, strict=False)]
        concatenated = np.concatenate([clip.samples for clip in audio_clips])
        segments, _ = BatchedInferencePipeline(model).transcribe(
            concatenated, clip_timestamps=timestamps, batch_size=8, **options
        )
        return [segment.text for segment in segments]

    return transcribe_batched if batched else transcribe_serially


def load_endow(window):
    model = Whisper(CHECKPOINT, window=window)
    return lambda audio_clips: [transcription.text for transcription in model.transcribe(audio_clips)]


def load_transformers_pipeline(_):
    transcribe = baseline.load_recognizer(CHECKPOINT)
    return lambda audio_clips: list(map(transcribe, audio_clips))


def measure_backend(load_backend, setting, inputs):
    transcribe = load_backend(setting)
    transcribe(inputs[0][1][:1])
    results = [(texts, *time_call(transcribe, audio_clips)) for texts, audio_clips in inputs]
    return [(seconds / len(texts), wer(texts, hypotheses)) for texts, seconds, hypotheses in results]


def convert_checkpoint():
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(CHECKPOINT, copy_files=["tokenizer.json"]).convert(
        str(CONVERTED_DIRECTORY), quantization="int8", force=True
    )


def main():
    if not (CONVERTED_DIRECTORY / "tokenizer.json").exists():
        run_in_subprocess(convert_checkpoint)
    (texts, synthesized_clips), (recorded_texts, recorded_clips) = (
        clips.synthesize_clips(32),
        clips.load_recorded_clips(),
    )
    datasets = {
        "QMSum sentences": (texts, synthesized_clips),
        "LJ Speech recordings": (recorded_texts[:8], recorded_clips[:8]),
    }
    inputs = [
        (references, [clip.resample(SAMPLING_RATE) for clip in clips.degrade_clips(audio_clips, 5)])
        for references, audio_clips in datasets.values()
    ]
    backends = {
        "faster-whisper, int8": (load_faster_whisper, False),
        "faster-whisper, int8, batched": (load_faster_whisper, True),
        "transformers pipeline": (load_transformers_pipeline, None),
        "endow, full window": (load_endow, "full"),
        "endow": (load_endow, "auto"),
    }
    results = {name: run_in_subprocess(measure_backend, *backend, inputs) for name, backend in backends.items()}
    for index, (title, (_, audio_clips)) in enumerate(datasets.items()):
        print(f"\n{len(audio_clips)} {title}, {np.mean([clip.duration for clip in audio_clips]):.1f} s on average\n")
        print_header("Path", "Seconds per clip", "Against faster-whisper's best", "WER", "Peak GB")
        best_seconds = min(
            measurements[index][0] for name, (measurements, _) in results.items() if name.startswith("faster")
        )
        for name, (measurements, peak_gb) in results.items():
            print_row(
                name,
                measurements[index][0],
                f"{best_seconds / measurements[index][0]:.1f}x",
                measurements[index][1],
                peak_gb,
            )


if __name__ == "__main__":
    main()
