"""Local decoder-only and encoder-decoder language models, loaded with transformers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Completion, Prompt
from endow_exp.inference.batching import AdaptiveBatcher
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.inference.device import is_discrete_gpu, resolve_device
from endow_exp.model.architectures import check_architecture
from endow_exp.model.base import LanguageModel
from endow_exp.model.constrained_decoding import build_trie
from endow_exp.model.prompt_tokenizer import PromptTokenizer
from endow_exp.model.tokens import TEMPLATE_TOKENS

if TYPE_CHECKING:
    from endow_exp.model.batch_generation import BatchGenerator, GenerationRequest

_LARGE_MODEL_THRESHOLD = 100_000
"""In hidden size times layer count. Above it (7B parameters), float32 weights exceed a workstation's memory."""
_ENCODER_SPECIAL_TOKEN_COUNT = 2


@dataclass
class HuggingFaceModel(LanguageModel):
    component_id = "LocalModel"

    name: str
    revision: str | None = None
    context: int | None = None
    """The context length in tokens. The checkpoint's maximum is both the default and the upper bound."""
    temperature: float = 0.0
    seed: int = 0
    """Used only if `temperature` is above 0."""
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    device: str = "auto"
    batch_size: int | None = None
    packed_kv_cache: bool = False
    """Use FlashAttention on an unpadded KV cache, where the model, its precision and the GPU allow it."""

    cache_excluded_fields: ClassVar = ("name", "context", "device", "batch_size", "packed_kv_cache")
    supports_choices = True
    supports_likelihood = True

    def check(self) -> None:
        check_architecture(self.name, self._checkpoint.config)
        self._get_context_length()

    def get_device(self) -> str:
        return resolve_device(self.device, supports_mps=True)

    def provenance(self) -> dict[str, Any]:
        seed = self.seed if self.temperature else None
        return {"revision": self._checkpoint.version, "precision": self._resolved_precision, "seed": seed}

    def get_tokenizer_identity(self) -> object:
        return self._checkpoint.version

    def prompt_room(self, reply_tokens: int) -> int:
        reserved_tokens = _ENCODER_SPECIAL_TOKEN_COUNT if self._is_encoder_decoder else reply_tokens + TEMPLATE_TOKENS
        return self._get_context_length() - reserved_tokens

    def count(self, texts: Sequence[str]) -> list[int]:
        return self._prompt_tokenizer.count_tokens(texts)

    def estimate_billed_tokens(self, text: str) -> int:
        (input_ids,) = self._prompt_tokenizer.encode_prompts([self._prompt_tokenizer.render_prompt(text)])
        return len(input_ids)

    def reply(self, prompts: Sequence[Prompt]) -> list[Completion]:
        requests = sorted(self._build_requests(prompts), key=lambda request: (request.prefix, len(request.input_ids)))
        completions = {}
        for chunk in self._generator.split_to_memory_budget(requests):
            results = self._batcher.run_batches(self._generator.generate_completions, chunk)
            for request, completion in zip(chunk, results, strict=True):
                completions[request.prompt_index] = completion
        return [completions[index] for index in range(len(prompts))]

    def compute_log_likelihoods(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        from endow_exp.model.likelihood import compute_log_likelihood

        return [compute_log_likelihood(self._generator, prompt, text) for prompt, text in pairs]

    def _build_requests(self, prompts: Sequence[Prompt]) -> Iterator[GenerationRequest]:
        from endow_exp.model.batch_generation import GenerationRequest

        tokenizer = self._prompt_tokenizer
        choice_sets = {prompt.choices for prompt in prompts if prompt.choices}
        tries = {choices: build_trie(choices, tokenizer.encode_choice) for choices in choice_sets}
        rendered_prompts = [tokenizer.render_prompt(prompt.text, bool(prompt.choices)) for prompt in prompts]
        for index, input_ids in enumerate(tokenizer.encode_prompts(rendered_prompts)):
            prompt = prompts[index]
            self._check_prompt_length(len(input_ids), prompt.max_tokens)
            trie = tries.get(prompt.choices)
            yield GenerationRequest(
                prompt_index=index,
                prefix=prompt.prefix if self._uses_prefix_cache else "",
                input_ids=input_ids,
                max_new_tokens=trie.height + 1 if trie else prompt.max_tokens,
                choice_trie=trie,
                open_reasoning_tag=tokenizer.find_open_reasoning_tag(rendered_prompts[index]),
            )

    def _check_prompt_length(self, input_length: int, max_tokens: int) -> None:
        required_length = input_length if self._is_encoder_decoder else input_length + max_tokens
        context_length = self._get_context_length()
        if required_length > context_length:
            raise EndowError(
                f"a prompt of {input_length} tokens with max_tokens={max_tokens} exceeds the context length of "
                f"{self.name} ({context_length} tokens); shorten the prompt, lower max_tokens, or use another model"
            )

    def _get_context_length(self) -> int:
        config = self._checkpoint.config.get("text_config", self._checkpoint.config)
        limits = [self.context, config.get("max_position_embeddings"), config.get("n_positions")]
        if not any(limits):
            raise EndowError(f"the config of {self.name} has no context length; set model.context")
        return int(min(limit for limit in limits if limit))

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.name, self.revision)

    @property
    def _is_encoder_decoder(self) -> bool:
        return bool(self._checkpoint.config.get("is_encoder_decoder"))

    @cached_property
    def _uses_prefix_cache(self) -> bool:
        from endow_exp.model.prefix_caching import supports_prefix_caching

        return supports_prefix_caching(self._checkpoint.config)

    @property
    def _resolved_precision(self) -> str:
        if self.precision != "auto":
            return self.precision
        config = self._checkpoint.config
        is_large = config.get("hidden_size", 0) * config.get("num_hidden_layers", 0) > _LARGE_MODEL_THRESHOLD
        return "bfloat16" if is_large or is_discrete_gpu(self.get_device()) else "float32"

    @cached_property
    def _batcher(self) -> AdaptiveBatcher:
        cpu_batch_size = 64 if self._uses_prefix_cache else 16
        default_batch_size = 256 if is_discrete_gpu(self.get_device()) else cpu_batch_size
        return AdaptiveBatcher(self.batch_size or default_batch_size)

    @cached_property
    def _prompt_tokenizer(self) -> PromptTokenizer:
        return PromptTokenizer(self._checkpoint.load_tokenizer(), self._is_encoder_decoder)

    @cached_property
    def _generator(self) -> BatchGenerator:
        from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

        from endow_exp.inference.cpu_kernels import optimize_linear_layers
        from endow_exp.inference.cuda_kernels import fuse_rms_norms, supports_varlen_attention
        from endow_exp.model.batch_generation import BatchGenerator
        from endow_exp.model.prefix_caching import ATTENTION_IMPLEMENTATION

        model_class = AutoModelForSeq2SeqLM if self._is_encoder_decoder else AutoModelForCausalLM
        options = {"dtype": self._resolved_precision, "device_map": self.get_device()}
        if self._uses_prefix_cache:
            options["attn_implementation"] = ATTENTION_IMPLEMENTATION
        model = self._checkpoint.load_model(model_class.from_pretrained, **options)
        optimize_linear_layers(model, self.get_device(), self._resolved_precision)
        is_packed = self.packed_kv_cache and self._uses_prefix_cache and supports_varlen_attention(model)
        if is_packed:
            fuse_rms_norms(model)
        return BatchGenerator(
            model, self._prompt_tokenizer, self._uses_prefix_cache, self.temperature, self.seed, is_packed
        )
