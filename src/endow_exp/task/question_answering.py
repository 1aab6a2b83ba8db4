"""Questions whose answer is a short span of the conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from endow_exp.core.dataset import UNANSWERABLE, ConversationTranscript
from endow_exp.core.generation import Answer, Completion, ModelClient
from endow_exp.model.base import LanguageModel
from endow_exp.task.base import Task, group_answers
from endow_exp.task.chunking import (
    build_instance_prompts,
    check_context,
    chunk_transcript,
    generate_grouped_completions,
)
from endow_exp.text.span_parser import parse_span, select_chunk_answer
from endow_exp.text.template import check_placeholders

_TYPICAL_SPAN_TOKENS = 5


@dataclass(kw_only=True)
class QuestionAnsweringTask(Task):
    kind: ClassVar = "span"

    def check(self) -> None:
        check_placeholders(self.prompt, "task.prompt", {"transcript", "question"})

    def check_model(self, model: LanguageModel) -> None:
        check_context(self.prompt, self.dataset.instances, self.max_tokens, model)

    def get_baseline_answer(self) -> str:
        return UNANSWERABLE

    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        prompt_groups = []
        for transcript in transcripts:
            chunks = chunk_transcript(transcript, self.prompt, self.max_tokens, model)
            instances = transcript.conversation.instances
            prompt_groups += build_instance_prompts(
                instances, chunks, self.prompt, self.max_tokens, _TYPICAL_SPAN_TOKENS
            )
        answers = map(parse_chunk_completions, generate_grouped_completions(prompt_groups, model))
        return group_answers(answers, transcripts)


def parse_chunk_completions(completions: Sequence[Completion]) -> Answer:
    """Return one answer to a question, from its completion for each chunk."""
    return select_chunk_answer([parse_span(completion) for completion in completions])
