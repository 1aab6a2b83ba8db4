import json

import pytest
from support import FLAN, SMOLLM
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Prompt
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.model.huggingface import HuggingFaceModel
from endow_exp.model.prompt_tokenizer import PromptTokenizer

STORY = "Anna has a red bicycle. Her brother Tom lives in Leeds and keeps bees.\nQuestion: "
PROMPTS = [
    Prompt(STORY, "Who has a bicycle?", 10),
    Prompt(STORY, "In which town, city or village does the brother of Anna live these days?", 6),
    Prompt("", "Name a colour.", 8),
]


@pytest.fixture(scope="module")
def chat_model():
    return HuggingFaceModel(SMOLLM)


@pytest.fixture
def prompt_tokenizer():
    return PromptTokenizer(Checkpoint(SMOLLM).load_tokenizer(), is_encoder_decoder=False)


def generate_unbatched(model, tokenizer, prompt):
    """Return the text from transformers' `generate`, and the number of input tokens."""
    if tokenizer.chat_template:
        messages = [{"role": "user", "content": prompt.text}]
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    else:
        inputs = tokenizer(prompt.text, return_tensors="pt")
    input_length = inputs.input_ids.shape[1]
    (output_ids,) = model.generate(**inputs, max_new_tokens=prompt.max_tokens, do_sample=False)
    generated_ids = output_ids if model.config.is_encoder_decoder else output_ids[input_length:]
    return tokenizer.decode(generated_ids, skip_special_tokens=True).strip(), input_length


@pytest.mark.parametrize(("name", "model_class"), [(SMOLLM, AutoModelForCausalLM), (FLAN, AutoModelForSeq2SeqLM)])
def test_a_batch_matches_unbatched_transformers_generation(name, model_class):
    baseline, tokenizer = model_class.from_pretrained(name, dtype="float32"), AutoTokenizer.from_pretrained(name)
    expected = [generate_unbatched(baseline, tokenizer, prompt) for prompt in PROMPTS]
    completions = HuggingFaceModel(name).reply(PROMPTS)
    assert [(completion.text, completion.input_tokens) for completion in completions] == expected


def test_a_chat_prompt_has_one_bos_token(prompt_tokenizer):
    tokenizer = prompt_tokenizer.tokenizer
    tokenizer.add_bos_token = True
    (input_ids,) = prompt_tokenizer.encode_prompts([prompt_tokenizer.render_prompt("Hello")])
    assert tokenizer("Hello").input_ids[0] == input_ids[0] == tokenizer.bos_token_id != input_ids[1]


def test_sampling_depends_on_the_seed_and_not_on_the_batch():
    def sample_text(seed, prompts):
        return HuggingFaceModel(FLAN, temperature=1.5, seed=seed).reply(prompts)[-1].text

    assert sample_text(1, PROMPTS) == sample_text(1, PROMPTS[-1:]) != sample_text(2, PROMPTS)


def test_a_prompt_that_is_too_long_is_rejected(chat_model):
    with pytest.raises(EndowError, match=r"exceeds the context length .* \(8192 tokens\)"):
        chat_model.reply([Prompt("", "word " * 9000, 5)])


def test_settings_that_change_no_completion_are_not_in_the_cache_identity(chat_model):
    assert HuggingFaceModel(SMOLLM, batch_size=2, seed=7).get_cache_identity() == chat_model.get_cache_identity()
    assert HuggingFaceModel(SMOLLM, temperature=0.3).get_cache_identity() != chat_model.get_cache_identity()


def test_a_gated_model_names_the_remedy(monkeypatch):
    from huggingface_hub.errors import GatedRepoError

    def raise_gated_error(*arguments, **options):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", raise_gated_error)
    with pytest.raises(EndowError, match=r"is gated.*HF_TOKEN"):
        HuggingFaceModel("someone/closed-weights").check()


@pytest.mark.parametrize(("name", "uses_prefix_cache"), [(SMOLLM, True), (SMOLLM, False), (FLAN, False)])
def test_choices_and_truncation_in_one_batch(name, uses_prefix_cache):
    model = HuggingFaceModel(name)
    model._uses_prefix_cache = uses_prefix_cache
    question = "What is the capital of France? Answer with one word."
    unconstrained, city, nested, unrelated, truncated = model.reply(
        [
            Prompt("", "Is the sky blue? Reply yes or no.", 60),
            Prompt("", question, 1, choices=("Rome", "Paris", "Oslo")),
            Prompt("", question, 1, choices=("Paris zebra crossing", "Paris")),
            Prompt("", question, 1, choices=("card_lost", "card_stolen")),
            Prompt("", "Write a long story about a dog.", 2),
        ]
    )
    assert (city.text, city.status, city.output_tokens) == ("Paris", "ok", 1)
    assert (nested.text, nested.status) == ("Paris", "ok")
    assert unrelated.text in ("card_lost", "card_stolen")
    assert (unconstrained.status, truncated.status) == ("ok", "truncated")


def test_choices_with_identical_tokens_are_rejected():
    with pytest.raises(EndowError, match="cannot distinguish the labels '退款' and '换货'"):
        HuggingFaceModel(FLAN).reply([Prompt("", "Label:", 4, choices=("退款", "换货"))])


def test_reasoning_delimiters_survive_decoding(prompt_tokenizer):
    prompt_tokenizer.tokenizer.add_special_tokens({"additional_special_tokens": ["[THINK]", "[/THINK]"]})
    token_ids = prompt_tokenizer.tokenizer.encode("<|im_start|>[THINK]maybe[/THINK]yes<|im_end|>")
    assert prompt_tokenizer.decode_completion(token_ids, eos_token_ids=set()) == "[THINK]maybe[/THINK]yes"


def test_a_completion_repeats_the_tag_that_the_template_opened():
    model = HuggingFaceModel(SMOLLM)
    model._prompt_tokenizer.tokenizer.chat_template += "<think>\n"
    unconstrained, constrained = model.reply([Prompt("", "Hi", 2), Prompt("", "Hi", 2, choices=("yes", "no"))])
    assert unconstrained.text.startswith("<think>")
    assert constrained.text in ("yes", "no")


def test_check_rejects_a_model_type_that_cannot_be_loaded(tmp_path):
    def check_checkpoint(model_type, architecture):
        config = {"model_type": model_type, "architectures": [architecture], "max_position_embeddings": 4096}
        (tmp_path / "config.json").write_text(json.dumps(config))
        HuggingFaceModel(str(tmp_path)).check()

    check_checkpoint("gemma3", "Gemma3ForConditionalGeneration")
    with pytest.raises(EndowError, match="'mistral3', which AutoModelForCausalLM cannot load"):
        check_checkpoint("mistral3", "Mistral3ForConditionalGeneration")
