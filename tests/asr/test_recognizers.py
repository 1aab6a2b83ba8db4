import sys

import numpy as np
import pytest
import torch
from support import VOICE, WHISPER

from endow_exp import wer
from endow_exp.asr.base import SAMPLING_RATE, get_token_limit
from endow_exp.asr.huggingface import HuggingFaceASR
from endow_exp.asr.openai_whisper import OpenAIWhisper
from endow_exp.asr.whisper import Whisper
from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import create_rng
from endow_exp.inference.batching import AdaptiveBatcher
from endow_exp.inference.device import has_cpu_feature
from endow_exp.noise.additive import mix_at_snr
from endow_exp.pipeline.transcription import join_transcriptions, split_at_silence
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper

TEXTS = [
    "Good morning.",
    "The meeting starts after lunch.",
    "Please close the window before you leave the office tonight.",
]


@pytest.fixture(scope="module")
def clips():
    return [
        clip.resample(SAMPLING_RATE) for clip in Piper([VOICE]).speak([SynthesisRequest(VOICE, text) for text in TEXTS])
    ]


@pytest.fixture(scope="module")
def whisper():
    return Whisper(WHISPER)


def get_texts(transcriptions):
    return [transcription.text.strip() for transcription in transcriptions]


def test_the_full_window_matches_the_transformers_pipeline(clips, whisper):
    from transformers import pipeline

    baseline = pipeline("automatic-speech-recognition", WHISPER, dtype="float32")
    expected = [baseline(clip.samples, generate_kwargs={"num_beams": 1})["text"].strip() for clip in clips]
    assert get_texts(whisper.transcribe(clips)) == expected


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_the_speech_window_is_batch_invariant(clips, precision):
    recognizer = Whisper(WHISPER, window="speech", precision=precision)
    batched = recognizer.transcribe([*clips, *clips])[:3]
    assert batched == [recognizer.transcribe([clip])[0] for clip in clips]
    assert wer(TEXTS, get_texts(batched)) < 0.1


@pytest.mark.parametrize(("name", "expected"), [(WHISPER, "full"), ("openai/whisper-small.en", "speech")])
def test_only_parity_verified_checkpoints_default_to_the_speech_window(name, expected):
    assert Whisper(name, device="cpu").get_cache_identity()["window"] == expected


def test_silence_and_noise_end_within_the_token_limit(clips, whisper):
    noise = create_rng(1).normal(size=len(clips[1].samples)).astype(np.float32)
    silence = Audio(np.zeros(SAMPLING_RATE, dtype=np.float32), SAMPLING_RATE)
    inputs = [silence, Audio(mix_at_snr(clips[1].samples, noise, -10), SAMPLING_RATE)]
    for clip, transcription in zip(inputs, whisper.transcribe(inputs), strict=True):
        assert len(transcription.text.split()) <= get_token_limit(clip.duration)


def test_a_transcription_that_reaches_the_token_limit_is_flagged(clips, whisper, monkeypatch):
    monkeypatch.setattr("endow_exp.asr.whisper.get_token_limit", lambda duration, language: 5)
    short, long = whisper.transcribe([clips[0], clips[2]])
    assert (short.reached_token_limit, long.reached_token_limit) == (False, True)


def test_a_clip_over_30_seconds_is_transcribed_completely(clips, whisper):
    pause = np.zeros(SAMPLING_RATE * 13, dtype=np.float32)
    audio = Audio(np.concatenate([clips[0].samples, pause, clips[1].samples, pause, clips[2].samples]), SAMPLING_RATE)
    transcription = join_transcriptions(whisper.transcribe(split_at_silence(audio)))
    assert audio.duration > 30
    assert wer(" ".join(TEXTS), transcription.text) < 0.15


def test_splitting_ten_minutes_preserves_every_sample():
    samples = create_rng(2).normal(size=600 * SAMPLING_RATE).astype(np.float32)
    windows = split_at_silence(Audio(samples, SAMPLING_RATE))
    assert all(2 <= window.duration <= 30 for window in windows)
    assert np.array_equal(np.concatenate([window.samples for window in windows]), samples)


def test_the_batch_size_halves_after_an_out_of_memory_error():
    def double_items(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError
        return [2 * item for item in batch]

    batcher = AdaptiveBatcher(16)
    assert batcher.run_batches(double_items, range(20)) == list(range(0, 40, 2))
    assert batcher.batch_size == 2


@pytest.mark.skipif(sys.platform != "linux", reason="CPU features are detected only on Linux")
@pytest.mark.parametrize("flag", ["avx2", "avx512_vnni", "avx512_bf16"])
def test_cpu_feature_detection_matches_torch(flag):
    assert has_cpu_feature(flag) == torch.cpu.get_capabilities().get(flag, False)


def test_wav2vec2_transcribes_clean_speech(clips):
    assert wer(TEXTS, get_texts(HuggingFaceASR("facebook/wav2vec2-base-960h").transcribe(clips))) < 0.15


def test_each_backend_rejects_the_checkpoints_of_the_other():
    with pytest.raises(EndowError, match="use asr=transformers"):
        Whisper("facebook/wav2vec2-base-960h").check()
    with pytest.raises(EndowError, match="use asr=whisper"):
        HuggingFaceASR(WHISPER).check()


def test_openai_whisper_transcribes_with_a_converted_checkpoint(clips, tmp_path):
    pytest.importorskip("whisper")
    checkpoint_path = tmp_path / "tiny.en.pt"
    write_openai_checkpoint(checkpoint_path)
    recognizer = OpenAIWhisper(str(checkpoint_path))
    recognizer.check()
    assert wer(TEXTS, get_texts(recognizer.transcribe(clips))) < 0.1


def write_openai_checkpoint(path):
    from transformers import WhisperModel

    model = WhisperModel.from_pretrained(WHISPER)
    key_replacements = {
        **{"layers": "blocks", "fc1": "mlp.0", "fc2": "mlp.2", "final_layer_norm": "mlp_ln"},
        **{"self_attn_layer_norm": "attn_ln", "encoder_attn_layer_norm": "cross_attn_ln"},
        **{"self_attn": "attn", "encoder_attn": "cross_attn", "embed_tokens": "token_embedding"},
        **{"q_proj": "query", "k_proj": "key", "v_proj": "value", "out_proj": "out"},
        **{"encoder.layer_norm": "encoder.ln_post", "decoder.layer_norm": "decoder.ln"},
        "embed_positions.weight": "positional_embedding",
    }
    state_dict = {}
    for name, weight in model.state_dict().items():
        for old, new in key_replacements.items():
            name = name.replace(old, new)
        state_dict[name] = weight
    sizes = {
        "state": model.config.d_model,
        "head": model.config.encoder_attention_heads,
        "layer": model.config.encoder_layers,
    }
    dims = {f"n_{modality}_{name}": size for modality in ("audio", "text") for name, size in sizes.items()}
    dims |= {"n_mels": 80, "n_vocab": model.config.vocab_size, "n_audio_ctx": 1500, "n_text_ctx": 448}
    torch.save({"dims": dims, "model_state_dict": state_dict}, path)
