"""Query-based summarization by map-reduce: each chunk is summarized, then the summaries are merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import ClassVar

from endow_exp.core.dataset import ConversationTranscript
from endow_exp.core.generation import Answer, ModelClient, Prompt
from endow_exp.model.base import LanguageModel
from endow_exp.task.base import Task, group_answers
from endow_exp.task.chunking import (
    build_instance_prompts,
    check_context,
    chunk_transcript,
    generate_grouped_completions,
    get_transcript_token_budget,
)
from endow_exp.text.chunking import pack_lines
from endow_exp.text.reply_parser import parse_paragraphs
from endow_exp.text.spoken_text import normalize_whitespace
from endow_exp.text.template import check_placeholders, fill_template

_TYPICAL_SUMMARY_TOKENS = 110


@dataclass(kw_only=True)
class SummarizationTask(Task):
    kind: ClassVar = "summary"

    merge_prompt: str
    """The template that merges the partial summaries in `{answers}`."""

    def check(self) -> None:
        check_placeholders(self.prompt, "task.prompt", {"transcript"}, {"question"})
        check_placeholders(self.merge_prompt, "task.merge_prompt", {"answers"}, {"question"})

    def check_model(self, model: LanguageModel) -> None:
        check_context(self.prompt, self.dataset.instances, self.max_tokens, model)

    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        prompt_groups = []
        for transcript in transcripts:
            chunks = chunk_transcript(transcript, self.prompt, self.max_tokens, model)
            token_limit = self._get_summary_token_limit(len(chunks), model)
            instances = transcript.conversation.instances
            prompt_groups += build_instance_prompts(
                instances, chunks, self.prompt, token_limit, _TYPICAL_SUMMARY_TOKENS
            )
        queries = [instance.query for transcript in transcripts for instance in transcript.conversation.instances]
        answers = self._merge_summaries(queries, _generate_summaries(prompt_groups, model), model)
        return group_answers(answers, transcripts)

    def _merge_summaries(
        self, queries: Sequence[str], partial_summaries: Sequence[list[Answer]], model: ModelClient
    ) -> list[Answer]:
        """Merge the partial summaries of each query, in rounds, until one remains."""
        summaries = list(partial_summaries)
        while pending_indices := [index for index, group in enumerate(summaries) if len(group) > 1]:
            prompt_groups = [
                self._build_merge_prompts(queries[index], summaries[index], model) for index in pending_indices
            ]
            merged_groups = _generate_summaries(prompt_groups, model, pending_indices)
            for index, merged_group in zip(pending_indices, merged_groups, strict=True):
                is_truncated = any(summary.truncated for summary in (*summaries[index], *merged_group))
                summaries[index] = [summary._replace(truncated=is_truncated) for summary in merged_group]
        return [group[0] for group in summaries]

    def _get_summary_token_limit(self, summary_count: int, model: ModelClient) -> int:
        """Return `max_tokens` for a final summary. Partial summaries are shorter, so that several fit one prompt."""
        if summary_count == 1:
            return self.max_tokens
        return min(self.max_tokens, model.prompt_room(self.max_tokens) // 4)

    def _build_merge_prompts(self, query: str, summaries: Sequence[Answer], model: ModelClient) -> list[Prompt]:
        lines = [f"- {normalize_whitespace(summary.text)}" for summary in summaries]
        empty_prompt = fill_template(self.merge_prompt, answers="", question=query)
        batches = pack_lines(lines, get_transcript_token_budget([empty_prompt], self.max_tokens, model), model)
        if len(batches) == len(lines):
            # Token counts that are upper bounds can reject pairs that fit, but each round must shorten the list.
            batches = [list(pair) for pair in batched(lines, 2, strict=False)]
        token_limit = self._get_summary_token_limit(len(batches), model)
        texts = [fill_template(self.merge_prompt, answers="\n".join(batch), question=query) for batch in batches]
        return [Prompt("", text, token_limit, _TYPICAL_SUMMARY_TOKENS) for text in texts]


def _generate_summaries(
    prompt_groups: Sequence[Sequence[Prompt]], model: ModelClient, instance_indices: Sequence[int] | None = None
) -> list[list[Answer]]:
    """Return the summaries of each group, or only the first failure if one is withheld or none is usable."""
    summary_groups = []
    for completions in generate_grouped_completions(prompt_groups, model, instance_indices):
        summaries = [parse_paragraphs(completion) for completion in completions]
        withheld_summaries = [summary for summary in summaries if summary.withheld]
        if withheld_summaries:
            summary_groups.append([withheld_summaries[0]])
        elif any(summary.status == "ok" for summary in summaries):
            summary_groups.append(summaries)
        else:
            summary_groups.append([summaries[0]])
    return summary_groups
