"""The GPU's Whisper path, run on the CPU."""

import numpy as np
import pytest
import torch
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.whisper_decoding import WhisperDecoder
from endow_exp.asr.whisper_encoding import BatchedWhisperEncoder, WhisperEncoder
from endow_exp.core.hashing import create_rng

CLIPS = [
    (0.1**index * create_rng(index).normal(size=int(duration * SAMPLING_RATE))).astype(np.float32)
    for index, duration in enumerate([2.0, 1.7, 0.9, 0.3])
]
TOKEN_LIMITS = [14, 3, 9, 2]


@pytest.fixture
def model():
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
    options = {f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()}
    token_ids = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"], 0)
    config = WhisperConfig(vocab_size=40, d_model=16, init_std=0.5, begin_suppress_tokens=[0], **options, **token_ids)
    return WhisperForConditionalGeneration(config).eval()


def record_batch_sizes(module):
    batch_sizes = []
    module.register_forward_pre_hook(lambda module, inputs: batch_sizes.append(len(inputs[0])))
    return batch_sizes


def test_the_batched_spectrogram_matches_the_feature_extractor(model):
    expected = WhisperFeatureExtractor()(CLIPS, sampling_rate=SAMPLING_RATE, return_tensors="pt").input_features
    torch.testing.assert_close(BatchedWhisperEncoder(model).compute_log_mel(CLIPS), expected)


@pytest.mark.parametrize(
    ("frame_counts", "expected_batch_sizes"), [([1500] * 4, [4]), ([150, 150, 100, 100], [2, 1, 2])]
)
def test_one_encoder_pass_for_each_frame_count_gives_the_unbatched_tokens(model, frame_counts, expected_batch_sizes):
    expected = WhisperDecoder(model, WhisperEncoder(model), [1, 2]).generate_tokens(CLIPS, TOKEN_LIMITS, frame_counts)
    batch_sizes = record_batch_sizes(model.model.encoder.conv1)
    decoder = WhisperDecoder(model, BatchedWhisperEncoder(model), [1, 2])
    assert decoder.generate_tokens(CLIPS, TOKEN_LIMITS, frame_counts) == expected
    assert batch_sizes == expected_batch_sizes  # the batch of one is the padding


def test_finished_rows_are_removed_at_the_next_synchronization(model, monkeypatch):
    model.generation_config.suppress_tokens = [0]
    decoder = WhisperDecoder(model, BatchedWhisperEncoder(model), [1, 2])
    expected = decoder.generate_tokens(CLIPS, TOKEN_LIMITS, [100] * 4)
    monkeypatch.setattr("endow_exp.asr.whisper_decoding.get_synchronization_interval", lambda device: 4)
    batch_sizes = record_batch_sizes(model.proj_out)
    assert decoder.generate_tokens(CLIPS, TOKEN_LIMITS, [100] * 4) == expected
    assert list(map(len, expected)) == TOKEN_LIMITS
    assert batch_sizes == [4] * 4 + [2] * 8 + [1] * 2
