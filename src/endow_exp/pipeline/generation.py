"""The model stage: a language model behind the cache, as tasks, cleaners and judges call it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from endow_exp.cache.codecs import Codec, create_json_codec
from endow_exp.cache.ledger import Ledger
from endow_exp.config.job import Job
from endow_exp.config.job_config import Price
from endow_exp.core.errors import EndowError, Failure
from endow_exp.core.generation import Completion, ModelClient, Prompt
from endow_exp.core.hashing import compute_digest
from endow_exp.execution.batching import batch_by_group
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import BatchFunctions, FunctionStage, Stage
from endow_exp.model.base import LanguageModel
from endow_exp.pipeline.cost_limit import CostLimiter
from endow_exp.pipeline.dry_run import estimate_completions
from endow_exp.pipeline.prompt_audio import PromptAudio
from endow_exp.pipeline.prompt_origins import PromptOriginLog
from endow_exp.pipeline.usage import TokenUsage

_COMPLETION_CODEC = create_json_codec(Completion)


class CachedModelClient(ModelClient):
    def __init__(
        self,
        model: LanguageModel,
        executor: Executor,
        price: Price | None = None,
        cost_limiter: CostLimiter | None = None,
        role: str = "model",
    ) -> None:
        self.model = model
        self.price = price
        self.cost_limiter = cost_limiter
        self.role = role
        self.supports_tools = model.supports_tools
        self.completions: dict[Prompt, Completion] = {}
        """Every request of this job, cached or not."""
        self.origins = PromptOriginLog()
        self.spent_usage = TokenUsage()
        """Only the requests that were not cached."""
        self.prompt_audio = PromptAudio()
        self._executor = executor
        self._token_counts: dict[str, int] = {}
        self._served_model_ids: set[str] = set()

    def prompt_room(self, reply_tokens: int) -> int:
        return self.model.prompt_room(reply_tokens)

    def count(self, texts: Sequence[str]) -> list[int]:
        # Every condition counts the same queries and speakers, so the counts are also kept in memory.
        if new_texts := [text for text in texts if text not in self._token_counts]:
            identity = self.model.get_tokenizer_identity()
            stage: Stage[str, int] = FunctionStage("tokens", identity, self.model.count, create_json_codec())
            self._token_counts.update(self._executor.imap(stage, new_texts))
        return [self._token_counts[text] for text in texts]

    def generate_completions(self, prompts: Sequence[Prompt]) -> list[Completion]:
        if not self.model.supports_choices:
            prompts = [prompt._replace(choices=()) for prompt in prompts]
        prompts = self.origins.record_prompts(prompts)
        completions = self._executor.map(_GenerationStage(self), prompts)
        self.check_served_models()
        self.completions.update(zip(prompts, completions, strict=True))
        return completions

    def compute_total_usage(self) -> TokenUsage:
        """Return what this job's requests would use with an empty cache."""
        usage = TokenUsage()
        for completion in self.completions.values():
            usage.add_completion(completion, self.price)
        return usage

    def decode_completion(self, data: bytes) -> Completion:
        completion = _COMPLETION_CODEC.decode(data)
        if completion.served_model:
            self._served_model_ids.add(completion.served_model)
        return completion

    def check_served_models(self) -> None:
        if len(self._served_model_ids) > 1:
            raise EndowError(
                f"the {self.role}'s replies come from different served models "
                f"({', '.join(sorted(self._served_model_ids))}), which one curve cannot mix; set {self.role}.revision "
                "to a new value to request all replies again from the current one"
            )


class _GenerationStage(Stage[Prompt, Completion]):
    name = "model"
    requires_lock = True

    def __init__(self, client: CachedModelClient) -> None:
        self.identity = client.model.cache_identity
        self.codec = Codec(_COMPLETION_CODEC.encode, client.decode_completion)
        self.is_distributable = not client.model.is_remote_api
        self._client = client
        self._compute_prefix_digest = cache(compute_digest)

    def get_key(self, item: Prompt) -> object:
        key = self._compute_prefix_digest(item.prefix), item.suffix, item.max_tokens, *item.choices
        return (*key, {"tools": self._compute_prefix_digest(item.tools)}) if item.tools else key

    def make_batches(self, items: Sequence[Prompt]) -> Iterable[Sequence[Prompt]]:
        """Prompts with the same prefix share a batch, so that the backend computes its KV cache once."""
        prompts_by_prefix = defaultdict(list)
        for prompt in sorted(items, key=lambda prompt: (len(prompt.prefix), len(prompt.suffix))):
            prompts_by_prefix[prompt.prefix].append(prompt)
        return batch_by_group(prompts_by_prefix.values(), self._client.model.get_batch_size())

    def run_upstream(self, items: Sequence[Prompt]) -> None:
        self._client.prompt_audio.prepare_clips(items)

    def load_inputs(self, batch: Sequence[Prompt]) -> list[Prompt]:
        return self._client.prompt_audio.attach_audio(batch)

    def get_batch_functions(self) -> BatchFunctions[Completion]:
        return BatchFunctions(self._client.model.reply if self.is_distributable else self._send_requests)

    def estimate_results(self, items: Sequence[Prompt]) -> Iterable[Completion]:
        return estimate_completions(items, self._estimate_input_tokens)

    def on_computed(self, result: Completion) -> None:
        self._client.spent_usage.add_completion(result, self._client.price)

    def _send_requests(self, prompts: Sequence[Prompt]) -> Iterable[Completion | Failure]:
        self._client.check_served_models()
        if self._client.cost_limiter:
            return self._client.cost_limiter.reply(prompts)
        return self._client.model.reply(prompts)

    def _estimate_input_tokens(self, text: str) -> int:
        token_count = self._client.model.estimate_billed_tokens(text)
        return self._client.count([text])[0] if token_count is None else token_count


def create_model_clients(job: Job, executor: Executor, sweep_id: str) -> dict[str, CachedModelClient]:
    """Return a client for each role in `job.models`."""
    clients = {}
    for role, model in job.models.items():
        price = None if model.takes_audio else job.get_price(model)  # `prices` has no rate for audio tokens
        cost_limiter = None
        if price and job.config.max_dollars is not None:
            cost_limiter = CostLimiter(model, price, Ledger(executor.store, sweep_id, job.config.max_dollars))
        clients[role] = CachedModelClient(model, executor, price, cost_limiter, role)
    return clients
