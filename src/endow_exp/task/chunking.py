"""Prompts about a whole conversation, which is split into chunks if it exceeds the context window."""

from collections.abc import Sequence

from endow_exp.core.dataset import ConversationTranscript, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Completion, ModelClient, Prompt
from endow_exp.model import tokens
from endow_exp.model.base import LanguageModel
from endow_exp.text.chunking import MIN_CHUNK_TOKENS, fits_by_byte_length, pack_lines, split_to_token_limit
from endow_exp.text.template import fill_template, split_template

_MARGIN_TOKENS = 8
"""Concatenated texts can have more tokens than the sum of their counts."""
_LINE_MARGIN_TOKENS = 2


def count_min_tokens(texts: Sequence[str], model: LanguageModel) -> list[int]:
    """Return a lower bound of each text's token count, which is exact if the model has a tokenizer."""
    if not model.has_exact_token_counts:
        return [tokens.estimate_min_tokens(text) for text in texts]
    return model.count(texts)


def check_context(template: str, instances: Sequence[Instance], max_tokens: int, model: LanguageModel) -> None:
    """Raise `EndowError` if `template` with the query of some instance leaves too few tokens for the transcript."""
    token_limit = model.prompt_room(max_tokens) - _MARGIN_TOKENS - MIN_CHUNK_TOKENS
    texts = set(_fill_queries(template, instances))
    long_texts = [text for text in texts if not fits_by_byte_length(text, token_limit)]
    if not long_texts:
        return
    token_count = max(count_min_tokens(long_texts, model))
    if token_count > token_limit:
        raise EndowError(
            f"task.prompt with the longest question has {token_count} tokens, but at most {token_limit} fit beside "
            "the transcript; raise model.context, or reduce task.prompt or task.max_tokens"
        )


def get_transcript_token_budget(empty_prompts: Sequence[str], max_tokens: int, model: ModelClient) -> int:
    """Return the number of transcript tokens that can be inserted into the longest of `empty_prompts`."""
    return model.prompt_room(max_tokens) - max(model.count(empty_prompts)) - _MARGIN_TOKENS


def chunk_transcript(
    transcript: ConversationTranscript, template: str, max_tokens: int, model: ModelClient
) -> list[str]:
    """Return `transcript` as "speaker: text" lines, in chunks that each fit `template` with any of its queries."""
    conversation = transcript.conversation
    turns = [(segment.speaker, segment.text) for segment in transcript.segments if segment.text]
    full_text = "\n".join(_format_line(speaker, text) for speaker, text in turns)
    if not turns:
        return [full_text]
    empty_prompts = _fill_queries(template, (*conversation.instances, *conversation.omitted_instances))
    if fits_by_byte_length(full_text + max(empty_prompts, key=len), model.prompt_room(max_tokens) - _MARGIN_TOKENS):
        return [full_text]

    token_budget = get_transcript_token_budget(empty_prompts, max_tokens, model)
    speaker_tokens = max(model.count(sorted({_format_line(speaker, "") for speaker, _ in turns})))
    segment_token_limit = token_budget - speaker_tokens - _LINE_MARGIN_TOKENS
    segments_by_turn = split_to_token_limit([text for _, text in turns], segment_token_limit, model)
    lines = [
        _format_line(speaker, segment)
        for (speaker, _), segments in zip(turns, segments_by_turn, strict=True)
        for segment in segments
    ]
    return ["\n".join(chunk_lines) for chunk_lines in pack_lines(lines, token_budget, model)]


def build_instance_prompts(
    instances: Sequence[Instance], chunks: Sequence[str], template: str, max_tokens: int, typical_tokens: int
) -> list[list[Prompt]]:
    """Return, for each instance, one prompt for each chunk. The text before the question is the prefix."""
    prefix_template, suffix_template = split_template(template, "question")
    prefixes = [fill_template(prefix_template, transcript=chunk) for chunk in chunks]
    prompt_groups = []
    for instance in instances:
        prompts = []
        for prefix, chunk in zip(prefixes, chunks, strict=True):
            suffix = fill_template(suffix_template, transcript=chunk, question=instance.query)
            prompts.append(Prompt(prefix, suffix, max_tokens, typical_tokens))
        prompt_groups.append(prompts)
    return prompt_groups


def generate_grouped_completions(
    prompt_groups: Sequence[Sequence[Prompt]], model: ModelClient, instance_indices: Sequence[int] | None = None
) -> list[list[Completion]]:
    """Generate all completions in one call, and return them grouped like `prompt_groups`.

    `instance_indices` has the `Prompt.instance_index` of each group. By default, every instance has a group.
    """
    indexed_groups = zip(instance_indices or range(len(prompt_groups)), prompt_groups, strict=True)
    requests = [prompt._replace(instance_index=index) for index, prompts in indexed_groups for prompt in prompts]
    completions = iter(model.generate_completions(requests))
    return [[next(completions) for _ in prompts] for prompts in prompt_groups]


def _fill_queries(template: str, instances: Sequence[Instance]) -> list[str]:
    """Return the prompt text of each instance with an empty transcript."""
    return [fill_template(template, transcript="", question=instance.query) for instance in instances]


def _format_line(speaker: str, text: str) -> str:
    return f"{speaker}: {text}" if speaker else text
