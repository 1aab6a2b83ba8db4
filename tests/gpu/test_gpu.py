"""Uses random weights, with a variance high enough that every output depends on the whole input."""

import contextlib
import gc

import numpy as np
import pytest
import torch

if not torch.cuda.is_available():
    pytest.skip("needs a GPU and `make test-gpu`", allow_module_level=True)

from support import FLAN, WHISPER
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from benchmarks.gpu import untrained
from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.whisper import Whisper
from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Prompt
from endow_exp.core.hashing import create_rng
from endow_exp.model.huggingface import HuggingFaceModel
from endow_exp.model.prefix_caching import decode_with_prefix_cache

VOCABULARY = ["red", "bees", "Leeds", "under", "sings", "nine", "door"]


def generate_text(word_count, *seed):
    return " ".join(create_rng(*seed).choice(VOCABULARY, word_count))


def create_prompts(prefix_count, prefix_length):
    return [
        Prompt(generate_text(prefix_length + prefix, prefix), " " + generate_text(2 + query, prefix, query), 3 + query)
        for prefix in range(prefix_count)
        for query in range(3)
    ]


def create_tones(count):
    times = np.arange(3 * SAMPLING_RATE, dtype=np.float32) / SAMPLING_RATE
    return [
        Audio(0.1 * np.sin(times[: SAMPLING_RATE * (1 + index % 3)] * (600 + 900 * index)), SAMPLING_RATE)
        for index in range(count)
    ]


@pytest.fixture(scope="module")
def chat_checkpoint(tmp_path_factory):
    return untrained.save_language_model(tmp_path_factory.mktemp("chat"), num_hidden_layers=4, initializer_range=0.06)


@pytest.fixture(scope="module")
def flan_checkpoint(tmp_path_factory):
    return untrained.save_language_model(tmp_path_factory.mktemp("flan"), FLAN, AutoModelForSeq2SeqLM)


@pytest.fixture(scope="module")
def whisper_checkpoint(tmp_path_factory):
    return untrained.save_whisper(tmp_path_factory.mktemp("whisper"), WHISPER, init_std=0.1)


@contextlib.contextmanager
def limit_gpu_memory(free_megabytes):
    torch.cuda.empty_cache()
    limit_bytes = torch.cuda.memory_reserved() + free_megabytes * 1e6
    torch.cuda.set_per_process_memory_fraction(limit_bytes / torch.cuda.mem_get_info()[1])
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.mark.parametrize("checkpoint", ["chat_checkpoint", "flan_checkpoint"])
def test_a_model_defaults_to_bfloat16_on_the_gpu(checkpoint, request):
    model = HuggingFaceModel(request.getfixturevalue(checkpoint))
    assert model.get_cache_identity()["precision"] == "bfloat16"
    assert len(model.reply(create_prompts(2, 20))) == 6
    assert model._generator.model.device.type == "cuda"


def test_whisper_defaults_to_float16_on_the_gpu(whisper_checkpoint):
    recognizer = Whisper(whisper_checkpoint)
    assert recognizer.get_cache_identity()["precision"] == "float16"
    assert len(recognizer.transcribe(create_tones(3))) == 3
    assert recognizer._decoder.model.device.type == "cuda"


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("checkpoint", ["chat_checkpoint", "flan_checkpoint"])
def test_float32_completions_match_the_cpu(checkpoint, temperature, request):
    settings = {"name": request.getfixturevalue(checkpoint), "precision": "float32", "temperature": temperature}
    prompts = create_prompts(3, 30)
    assert HuggingFaceModel(**settings).reply(prompts) == HuggingFaceModel(**settings, device="cpu").reply(prompts)


@pytest.mark.parametrize("window", ["full", "speech"])
def test_float32_transcriptions_match_the_cpu(whisper_checkpoint, window):
    settings = {"name": whisper_checkpoint, "precision": "float32", "window": window}
    transcriptions = Whisper(**settings).transcribe(create_tones(4))
    assert transcriptions == Whisper(**settings, device="cpu").transcribe(create_tones(4))
    assert len(set(transcriptions)) == 4


def test_bfloat16_prefix_caching_has_the_rounding_error_of_transformers(chat_checkpoint):
    def sample_token_ids(count, *seed):
        return create_rng(*seed).integers(100, 40_000, count).tolist()

    # An empty prefix, a prefix with one row, and a suffix that needs two prefill chunks.
    suffix_lengths_by_prefix_length = {300: [3, 140, 9], 0: [12, 5], 41: [6], 700: [1, 2]}
    prompt_groups = []
    for prefix_length, suffix_lengths in suffix_lengths_by_prefix_length.items():
        prefix = sample_token_ids(prefix_length, prefix_length)
        prompt_groups.append([prefix + sample_token_ids(length, prefix_length, length) for length in suffix_lengths])
    prompts = [prompt for group in prompt_groups for prompt in group]
    max_new_tokens = [2, 2, 2, 5, 4, 1, 6, 3]
    logits_by_prompt = [[] for _ in prompts]

    def record_logits(row_indices, logits):
        for row_index, row_logits in zip(row_indices, logits, strict=True):
            logits_by_prompt[row_index].append(row_logits)
        return logits

    model = HuggingFaceModel(chat_checkpoint, packed_kv_cache=True)._generator.model
    float32_model = AutoModelForCausalLM.from_pretrained(chat_checkpoint, dtype="float32").cuda()
    bfloat16_model = AutoModelForCausalLM.from_pretrained(chat_checkpoint, dtype="bfloat16").cuda()
    with torch.inference_mode():
        sequences = decode_with_prefix_cache(model, prompt_groups, max_new_tokens, set(), record_logits, is_packed=True)
        for prompt, sequence, actual in zip(prompts, sequences, logits_by_prompt, strict=True):
            input_ids = torch.tensor([prompt + sequence[:-1]], device="cuda")
            expected = float32_model(input_ids).logits[0, -len(sequence) :]
            baseline_error = (bfloat16_model(input_ids).logits[0, -len(sequence) :] - expected).norm()
            assert (torch.stack(actual) - expected).norm() < 1.5 * baseline_error < 0.2 * expected.norm()


def test_a_model_halves_its_batch_size_when_out_of_memory(chat_checkpoint):
    model = HuggingFaceModel(chat_checkpoint, precision="float32")
    prompts = create_prompts(80, 1000)
    expected = model.reply(prompts)
    with limit_gpu_memory(200):
        assert model.reply(prompts) == expected
    assert model._batcher.batch_size < len(prompts)


def test_the_packed_cache_halves_its_batch_size_when_out_of_memory(chat_checkpoint):
    model = HuggingFaceModel(chat_checkpoint, packed_kv_cache=True)
    prompts = [prompt._replace(choices=("red", "nine door")) for prompt in create_prompts(80, 1000)]
    model.reply(prompts[:1])
    with limit_gpu_memory(200):
        assert {completion.text for completion in model.reply(prompts)} <= {"red", "nine door"}
    assert model._batcher.batch_size < len(prompts)


def test_decoding_synchronizes_less_often_than_once_for_each_token(chat_checkpoint, whisper_checkpoint):
    def count_synchronizations(process_batch, items):
        process_batch(items)
        with pytest.warns(UserWarning) as records:  # noqa: PT030, PT031 (any warning)
            torch.cuda.set_sync_debug_mode("warn")
            process_batch(items)
            torch.cuda.set_sync_debug_mode("default")
        return sum("called a synchronizing" in str(record.message) for record in records)

    prompts = [prompt._replace(max_tokens=80) for prompt in create_prompts(5, 20)]
    assert 0 < count_synchronizations(HuggingFaceModel(chat_checkpoint).reply, prompts) < 40
    ten_seconds = Audio(np.tile(create_tones(1)[0].samples, 10), SAMPLING_RATE)  # 80 tokens
    assert 0 < count_synchronizations(Whisper(whisper_checkpoint).transcribe, [ten_seconds] * 3) < 40


def test_whisper_halves_its_batch_size_when_out_of_memory(whisper_checkpoint):
    recognizer = Whisper(whisper_checkpoint, precision="float32")
    expected = recognizer.transcribe(create_tones(48))
    with limit_gpu_memory(300):
        assert recognizer.transcribe(create_tones(48)) == expected
    assert recognizer._batchers[1500].batch_size < 48


def test_an_input_that_exceeds_gpu_memory_is_reported(chat_checkpoint):
    model = HuggingFaceModel(chat_checkpoint)
    model.reply(create_prompts(1, 5))
    with limit_gpu_memory(0), pytest.raises(EndowError, match="out of GPU memory for a batch of one input"):
        model.reply(create_prompts(1, 7000))


def test_weights_that_exceed_gpu_memory_are_reported(whisper_checkpoint):
    gc.collect()  # otherwise, loading frees the models of earlier tests and reuses their memory
    with limit_gpu_memory(0), pytest.raises(EndowError, match="out of GPU memory for the weights"):
        Whisper(whisper_checkpoint, precision="float32").transcribe(create_tones(1))
