"""Batched CTC decoding for the architectures in which padding can be masked completely."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from endow_exp.core.audio import Samples


def supports_batching(pipeline: Any) -> bool:
    """In half precision, the rounding of a batch would change some transcripts."""
    config = pipeline.model.config
    is_wav2vec2 = config.model_type == "wav2vec2" and not config.add_adapter
    is_supported = is_wav2vec2 or config.model_type == "parakeet_ctc"
    return bool(is_supported and pipeline.type == "ctc" and pipeline.model.dtype == torch.float32)


@torch.inference_mode()
def decode_batch(pipeline: Any, clips: Sequence[Samples]) -> list[str]:
    """Return the text that the transformers `pipeline` gives for each clip alone."""
    extractor, model = pipeline.feature_extractor, pipeline.model
    options = {"sampling_rate": extractor.sampling_rate, "return_tensors": "pt", "return_attention_mask": True}
    inputs = [extractor(clip, **options).to(model.device) for clip in clips]
    predict_tokens = _predict_wav2vec2_tokens if model.config.model_type == "wav2vec2" else _predict_parakeet_tokens
    return [pipeline.tokenizer.decode(ids, skip_special_tokens=False) for ids in predict_tokens(model, inputs)]


def _predict_wav2vec2_tokens(model: Any, inputs: list[Any]) -> list[list[int]]:
    # The convolutions see one clip at a time, because their group normalization would include the padding.
    features = [model.wav2vec2.feature_extractor(clip.input_values)[0].T for clip in inputs]
    attention_mask = _pad_batch([torch.ones_like(frames[:, 0], dtype=torch.bool) for frames in features])
    hidden_states, _ = model.wav2vec2.feature_projection(_pad_batch(features))
    hidden_states = model.wav2vec2.encoder(hidden_states, attention_mask=attention_mask)[0]
    rows = model.lm_head(hidden_states).argmax(-1).tolist()
    return [token_ids[: len(frames)] for token_ids, frames in zip(rows, features, strict=True)]


def _predict_parakeet_tokens(model: Any, inputs: list[Any]) -> list[list[int]]:
    """`generate` puts the blank token in the padding frames."""
    token_ids = model.generate(
        input_features=_pad_batch([clip.input_features[0] for clip in inputs]),
        attention_mask=_pad_batch([clip.attention_mask[0] for clip in inputs]),
    )
    return list(token_ids.tolist())


def _pad_batch(sequences: list[Tensor]) -> Tensor:
    return pad_sequence(sequences, batch_first=True)
