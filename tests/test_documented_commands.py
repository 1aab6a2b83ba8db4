"""The results of the commands in docs/own-data. Small real models run wherever the result depends on them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from huggingface_hub import hf_hub_download
from support import (
    FAKE_MODEL_ARGS,
    FAKE_PIPELINE_ARGS,
    PLUGINS,
    SMALL_ASR_ARGS,
    SMALL_MODEL_ARGS,
    VOICE,
    get_artifact_path,
    get_runs,
    read_artifact_rows,
)
from support.api import make_completion_response
from support.docs import get_documented_commands
from support.documented_files import write_recordings_example

from endow_exp.core.hashing import create_rng
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper

ONE_LEVEL_ARGS = ["noise.snrs=[0]", "noise.rooms=1"]
REAL_SPEECH_ARGS = [*FAKE_MODEL_ARGS, *SMALL_ASR_ARGS]
FAKE_SPEECH_ARGS = [f"--config-dir={PLUGINS}", "tts=fake", "noise=fake", "asr=fake", *SMALL_MODEL_ARGS]


def run_page_commands(endow, page, *extra_arguments, containing="", excluding=None):
    """Run the page's commands that contain the text `containing` and lack the argument `excluding`. Return the runs."""
    for command in get_documented_commands(f"own-data/{page}.md"):
        if containing in " ".join(command) and excluding not in command:
            endow(*command, *(extra_arguments if command[0] == "run" else ()))
    return get_runs()


def write_speech_file(path, text, voice=VOICE, padding_duration=0.0):
    (clip,) = Piper([voice]).speak([SynthesisRequest(voice, text)])
    samples = np.pad(clip.resample(44100).samples, int(padding_duration * 44100))
    soundfile.write(path, np.column_stack([samples, samples]) * 0.8, 44100)


def read_level_wers(run):
    return pd.read_csv(get_artifact_path(run, "points.csv")).query("metric == 'f1'")["wer"].tolist()


def test_classification_beats_the_majority_class_baseline(endow):
    (run,) = run_page_commands(endow, "labels", *FAKE_SPEECH_ARGS, "noise.snrs=[0]", excluding="asr=given")
    assert run.data.metrics["score/accuracy/reference"] > 0.25
    assert pd.read_csv("results/summary.csv").query("metric == 'accuracy'")["trivial"].tolist() == [0.25, 0.25]


def test_noise_lowers_the_scores_of_answers_and_summaries(endow):
    arguments = [*FAKE_SPEECH_ARGS, "noise.snrs=[-10]", "task.max_tokens=16"]
    qa, summaries = run_page_commands(endow, "questions", *arguments, excluding="asr=given")
    assert qa.data.metrics["score/f1/reference"] > qa.data.metrics["score/f1/-10dB"]
    assert summaries.data.metrics["score/rouge1/reference"] > summaries.data.metrics["score/rouge1/-10dB"]


def test_recordings_replace_tts(endow, working_directory):
    write_recordings_example(working_directory)
    write_speech_file("calls/first.wav", "Please cancel my order.")
    write_speech_file("calls/second.mp3", "Why was I charged twice?", padding_duration=0.7)
    (run,) = run_page_commands(endow, "recordings", *REAL_SPEECH_ARGS, *ONE_LEVEL_ARGS)
    assert run.data.metrics["wer/dry"] < 0.15
    assert "needed/tts" not in run.data.metrics


def test_each_precomputed_transcript_is_a_level(endow):
    (run,) = run_page_commands(endow, "transcripts", *FAKE_MODEL_ARGS, containing="examples/calls.csv")
    assert 0 < run.data.metrics["wer/alder"] < run.data.metrics["wer/birch"]
    endow("analyze")
    assert set(pd.read_csv("results/systems.csv")["level"]) == {"alder", "birch"}


def test_precomputed_transcripts_load_no_audio_library(working_directory, api):
    code = (
        "import sys; from endow_exp.cli import main; exit_code = main(sys.argv[1:]); "
        "print(exit_code, sorted({'av', 'soundfile', 'soxr', 'piper'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", code, *get_documented_commands("own-data/transcripts.md")[0], "model=gpt"]
    assert subprocess.check_output(command, text=True).splitlines()[-1] == "0 []"
    assert [run.info.status for run in get_runs()] == ["FINISHED"]


def test_telephone_codecs_and_packet_loss_raise_wer(endow):
    telephone, packet_loss = run_page_commands(
        endow, "channels", *REAL_SPEECH_ARGS, "task.limit=1", "task.sampling=first", containing="packet_loss"
    )
    for wers in (read_level_wers(telephone), read_level_wers(packet_loss)):
        assert len(wers) == 7
        assert wers[-1] > wers[2]


def test_levels_reach_the_target_wers(endow):
    arguments = [*REAL_SPEECH_ARGS, *ONE_LEVEL_ARGS, "task.limit=2", "task.sampling=first"]
    (run,) = run_page_commands(endow, "channels", *arguments, containing="target_wers")
    assert read_level_wers(run)[2:] == pytest.approx([0.2, 0.4, 0.6], abs=0.12)


def test_each_voice_is_synthesized(endow, monkeypatch):
    requested_voices = set()
    speak = Piper.speak

    def record_voices(synthesizer, requests):
        requested_voices.update(request.voice for request in requests)
        return speak(synthesizer, requests)

    monkeypatch.setattr(Piper, "speak", record_voices)
    arguments = [*FAKE_PIPELINE_ARGS, "tts=piper", "task.limit=1", "cache.dir=empty_cache"]
    run_page_commands(endow, "channels", *arguments, containing="tts.voices")
    assert requested_voices == {"en_US-ljspeech-medium", "en_US-john-medium"}


def test_measured_impulse_responses_and_a_competing_speaker_raise_wer(endow):
    Path("room_responses").mkdir()
    impulse_response = np.concatenate([[1], create_rng(1).normal(0, 0.02, 4000)])
    soundfile.write("room_responses/hall.wav", 0.9 * impulse_response, 16000)
    noise_arguments = ["noise=measured,speaker", f"noise.voice={VOICE}", *ONE_LEVEL_ARGS]
    endow("run", "-m", *REAL_SPEECH_ARGS, *noise_arguments, "task.limit=1", "task.sampling=first")
    assert [run.data.metrics["wer/0dB"] > run.data.metrics["wer/dry"] for run in get_runs()] == [True, True]


def test_the_glossary_raises_the_score(endow):
    (run,) = run_page_commands(endow, "cleaners", *SMALL_MODEL_ARGS, containing="glossary")
    assert run.data.metrics["gain"] > 0


def test_deployable_cleaners_rewrite_the_hypotheses(endow, api):
    api.fault = lambda prompt, count: make_completion_response("Rewritten by the corrector.")
    arguments = [*FAKE_MODEL_ARGS, "model@corrector=gpt", "cache.dir=empty_cache"]
    runs = run_page_commands(endow, "cleaners", *arguments, containing="fillers")
    assert [read_artifact_rows(run, "cleaned_transcripts.jsonl")[6]["text"] for run in runs] == [
        "I returned a helmet, last month.",
        "Rewritten by the corrector.",
        "Rewritten by the corrector.",
    ]


def test_the_random_control_reaches_a_similar_wer(endow):
    arguments = [*FAKE_MODEL_ARGS, "language.spacy_model=en_core_web_sm"]
    nouns, control = run_page_commands(endow, "cleaners", *arguments, containing="random")
    assert control.data.metrics["wer/birch"] < control.data.metrics["uncleaned/wer/birch"]
    assert control.data.metrics["wer/birch"] == pytest.approx(nouns.data.metrics["wer/birch"], abs=0.1)


def test_german_speech_is_transcribed_by_multilingual_whisper(endow):
    # The English voice with German phonemes substitutes for a German voice.
    voice_file = f"en/en_US/ljspeech/medium/{VOICE}.onnx"
    shutil.copy(hf_hub_download("rhasspy/piper-voices", voice_file), "de.onnx")
    voice_config = Path(hf_hub_download("rhasspy/piper-voices", f"{voice_file}.json")).read_text()
    Path("de.onnx.json").write_text(re.sub(r'"voice": "en[-a-z]*"', '"voice": "de"', voice_config))
    text = "Guten Morgen, wir haben ein Problem mit dem Computer."
    write_speech_file("anruf.wav", text, "de.onnx")
    Path("anrufe.csv").write_text(f"text;label;audio\n{text};Technik;anruf.wav\n")
    arguments = [f"--config-dir={PLUGINS}", "model=fake", "asr=whisper_tiny", *ONE_LEVEL_ARGS]

    run_page_commands(endow, "languages", *arguments)
    endow("run", "task=classify", "task.path=anrufe.csv", "language=de", "tts.voices=[de.onnx]", *arguments)

    recorded, synthesized = get_runs()
    assert recorded.data.params["asr.name"] == synthesized.data.params["asr.name"] == "openai/whisper-tiny"
    assert recorded.data.metrics["uncleaned/wer/dry"] < 0.7
    assert synthesized.data.metrics["wer/dry"] < 0.7
