"""Uses random weights, so that every frame emits a token and any leak from the padding changes the text."""

import numpy as np
import pytest
import torch
import transformers

from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.huggingface import HuggingFaceASR
from endow_exp.core.audio import Audio
from endow_exp.core.hashing import create_rng
from endow_exp.inference.checkpoint import Checkpoint

CLIPS = [
    Audio(create_rng(duration).normal(size=int(duration * SAMPLING_RATE)).astype(np.float32), SAMPLING_RATE)
    for duration in (1.0, 0.44, 2.3, 0.6)
]
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def create_wav2vec2(**options):
    return transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(conv_dim=[8] * 7, **SIZES, **options))


def create_parakeet():
    encoder_config = {**SIZES, "subsampling_conv_channels": 8, "initializer_range": 0.3}
    return transformers.ParakeetForCTC(
        transformers.ParakeetCTCConfig(vocab_size=32, pad_token_id=0, encoder_config=encoder_config)
    )


@pytest.mark.parametrize(
    ("create_model", "extractor_name"),
    [
        (create_wav2vec2, "Wav2Vec2FeatureExtractor"),
        (lambda: create_wav2vec2(feat_extract_norm="layer", do_stable_layer_norm=True), "Wav2Vec2FeatureExtractor"),
        (create_parakeet, "ParakeetFeatureExtractor"),
    ],
)
def test_one_forward_pass_gives_the_texts_of_the_unbatched_pipeline(create_model, extractor_name):
    torch.manual_seed(0)
    model = create_model().eval()
    pipeline = transformers.pipeline(
        "automatic-speech-recognition",
        model,
        tokenizer=Checkpoint("facebook/wav2vec2-base-960h").load_tokenizer(),
        feature_extractor=getattr(transformers, extractor_name)(),
    )
    expected = [pipeline(clip.samples)["text"].lower() for clip in CLIPS]
    batch_sizes = []
    output_layer = list(model.children())[-1]
    output_layer.register_forward_pre_hook(lambda module, inputs: batch_sizes.append(len(inputs[0])))
    recognizer = HuggingFaceASR("unused", device="cuda")  # selects batching; the pipeline below keeps its device
    recognizer._pipeline = pipeline
    assert [transcription.text.lower() for transcription in recognizer.transcribe(CLIPS)] == expected
    assert len(set(expected)) == len(CLIPS)
    assert batch_sizes == [len(CLIPS)]
