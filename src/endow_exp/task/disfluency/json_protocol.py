"""The prompting protocol that sends several turns in one prompt, as a JSON list."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched, chain

from endow_exp.cleaner.llm import get_completion_token_limit, join_answers
from endow_exp.core.generation import Answer, Completion, ModelClient
from endow_exp.text.chunking import pack_lines, split_to_token_limit
from endow_exp.text.reasoning import strip_reasoning
from endow_exp.text.reply_parser import build_answer
from endow_exp.text.template import build_prompt, fill_template

logger = logging.getLogger(__name__)

_INPUT_CONTEXT_FRACTION = 0.35
"""The fraction of the free context window for the input. The completion, which repeats the input, needs the rest."""
_JSON_OVERHEAD_TOKENS = 16


@dataclass
class JsonProtocol:
    prompt: str
    examples: list[list[str]]
    """Pairs of an input and its expected output."""
    turns_per_prompt: int
    error_counts: Counter[str] = field(default_factory=Counter)
    """The number of completions with "invalid_json", and with a "wrong_count" of turns."""

    def rewrite_with_status(self, texts: Sequence[str], model: ModelClient) -> list[Answer]:
        """Return the model's output for each text. If a batch fails, each of its texts is retried once, alone."""
        (instruction_tokens,) = model.count([fill_template(self.prompt, examples=self._format_examples(), text="")])
        free_tokens = model.prompt_room(get_completion_token_limit(0)) - instruction_tokens
        token_budget = int(_INPUT_CONTEXT_FRACTION * free_tokens)
        segments_by_text = split_to_token_limit(texts, token_budget, model)
        batches = []
        for segment_group in batched(chain.from_iterable(segments_by_text), self.turns_per_prompt, strict=False):
            batches += pack_lines(segment_group, token_budget, model)
        answers = iter(self._rewrite_with_retry(batches, model))
        return [join_answers([next(answers) for _ in segments]) for segments in segments_by_text]

    def _rewrite_with_retry(self, batches: list[list[str]], model: ModelClient) -> list[Answer]:
        """Return one answer for each segment of each batch."""
        answers: list[Answer] = []
        retry_batches = {}
        for batch, batch_answers in zip(batches, self._rewrite_batches(batches, model), strict=True):
            for segment, answer in zip(batch, batch_answers, strict=True):
                if answer.status != "ok" and len(batch) > 1:
                    retry_batches[len(answers)] = [segment]
                answers.append(answer)
        logger.debug("Retrying %d of %d segments in separate prompts", len(retry_batches), len(answers))
        retry_answers = self._rewrite_batches(list(retry_batches.values()), model)
        for index, (answer,) in zip(retry_batches, retry_answers, strict=True):
            answers[index] = answer
        return answers

    def _rewrite_batches(self, batches: list[list[str]], model: ModelClient) -> list[list[Answer]]:
        examples = self._format_examples()
        inputs = [_format_json_list(batch) for batch in batches]
        prompts = []
        for text, token_count in zip(inputs, model.count(inputs), strict=True):
            max_tokens = get_completion_token_limit(token_count) + _JSON_OVERHEAD_TOKENS
            prompts.append(build_prompt(self.prompt, "text", max_tokens, token_count, examples=examples, text=text))
        return [
            self._parse_completion(completion, len(batch))
            for completion, batch in zip(model.generate_completions(prompts), batches, strict=True)
        ]

    def _parse_completion(self, completion: Completion, expected_count: int) -> list[Answer]:
        failure = build_answer(completion, None)
        if failure.withheld:
            return [failure] * expected_count
        outputs = _parse_json_list(strip_reasoning(completion.text))
        if outputs is not None and len(outputs) == expected_count:
            return [build_answer(completion, output) for output in outputs]
        self.error_counts["invalid_json" if outputs is None else "wrong_count"] += 1
        return [failure] * expected_count

    def _format_examples(self) -> str:
        inputs = [example[0] for example in self.examples]
        outputs = [example[1] for example in self.examples]
        return f"Input: {_format_json_list(inputs)}\nOutput: {_format_json_list(outputs)}\n"


def _format_json_list(texts: list[str]) -> str:
    return json.dumps(texts, ensure_ascii=False)


def _parse_json_list(text: str) -> list[str] | None:
    """Return the list of strings at the first bracket of `text`, or None. Models add code fences and remarks."""
    try:
        items, _ = json.JSONDecoder().raw_decode(text, text.index("["))
    except (ValueError, RecursionError) as error:
        logger.debug("A completion has no JSON list: %s", error)
        return None
    return items if all(isinstance(item, str) for item in items) else None
