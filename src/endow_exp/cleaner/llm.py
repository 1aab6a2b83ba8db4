"""A cleaner that prompts a language model to rewrite each utterance."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from endow_exp.cleaner.base import PromptedCleaner
from endow_exp.core.generation import Answer, ModelClient
from endow_exp.text.chunking import split_to_token_limit
from endow_exp.text.reply_parser import parse_rewrite
from endow_exp.text.spoken_text import has_word, normalize_whitespace
from endow_exp.text.template import build_prompt, check_placeholders, fill_template

_TOKEN_BUDGET_FRACTION = 0.75
"""Leaves a margin for a completion that is longer than its chunk."""


@dataclass
class LLMCleaner(PromptedCleaner):
    component_id = "Rewriter"

    prompt: str
    examples: list[list[str]] = field(default_factory=list)
    """Few-shot pairs of an input and its expected output."""
    example: str = "Input: {input}\nOutput: {output}\n"
    """The template of one few-shot pair."""

    def check(self) -> None:
        check_placeholders(self.prompt, "cleaner.prompt", {"text"}, {"examples"})

    def rewrite(self, texts: Sequence[str], model: ModelClient) -> list[str]:
        """A text whose completion is withheld, truncated or unparsed is returned unchanged."""
        answers = self.rewrite_with_status(texts, model)
        return [answer.text if answer.status == "ok" else text for text, answer in zip(texts, answers, strict=True)]

    def rewrite_with_status(self, texts: Sequence[str], model: ModelClient) -> list[Answer]:
        examples = "\n".join(fill_template(self.example, input=text, output=output) for text, output in self.examples)
        chunks_by_text = split_to_token_limit(texts, self._get_chunk_token_budget(examples, model), model)
        sources = [chunk for chunks in chunks_by_text for chunk in chunks if has_word(chunk)]
        prompts = []
        for source, token_count in zip(sources, model.count(sources), strict=True):
            max_tokens = get_completion_token_limit(token_count)
            prompts.append(build_prompt(self.prompt, "text", max_tokens, token_count, examples=examples, text=source))
        completions = model.generate_completions(prompts)
        answers = dict(zip(sources, map(parse_rewrite, completions, sources, strict=True), strict=True))
        return [join_answers([answers.get(chunk, Answer(chunk)) for chunk in chunks]) for chunks in chunks_by_text]

    def _get_chunk_token_budget(self, examples: str, model: ModelClient) -> int:
        (instruction_tokens,) = model.count([fill_template(self.prompt, examples=examples, text="")])
        prompt_budget = model.prompt_room(get_completion_token_limit(0)) - instruction_tokens
        # The completion is about as long as the chunk, and shares the context window with it.
        context_budget = model.prompt_room(0) // 2 - instruction_tokens // 2
        return int(min(prompt_budget, context_budget) * _TOKEN_BUDGET_FRACTION)


def join_answers(chunk_answers: Sequence[Answer]) -> Answer:
    """Join the rewritten chunks of one text. A withheld chunk decides the status, then any other failure."""
    text = normalize_whitespace(" ".join(answer.text for answer in chunk_answers))
    status = min(chunk_answers, key=lambda answer: (not answer.withheld, answer.status == "ok")).status
    return Answer(text, status, any(answer.truncated for answer in chunk_answers))


def get_completion_token_limit(text_tokens: int) -> int:
    return text_tokens + text_tokens // 4 + 8
