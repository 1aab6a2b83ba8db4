"""Classification of utterances, or of whole conversations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from endow_exp.core.dataset import ConversationTranscript
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, ModelClient, Prompt
from endow_exp.model.base import LanguageModel
from endow_exp.task.base import Task, group_answers
from endow_exp.task.chunking import check_context, chunk_transcript, count_min_tokens, generate_grouped_completions
from endow_exp.text.chunking import fits_by_byte_length
from endow_exp.text.label_parser import LabelParser
from endow_exp.text.template import check_placeholders, fill_template, split_template

_TYPICAL_LABEL_TOKENS = 3


@dataclass(kw_only=True)
class ClassificationTask(Task):
    kind: ClassVar = "label"
    implicit_settings: ClassVar = {**Task.implicit_settings, "decoding": "free", "unit": "utterance"}

    labels: dict[str, str] = field(default_factory=dict)
    """The name of each label in prompts and completions. By default, the label itself."""
    decoding: Literal["constrained", "free"] = "constrained"
    """With "constrained", a backend that supports it generates only label names."""
    unit: Literal["utterance", "conversation"] | None = None
    """What a label belongs to. None means "utterance", unless the labels may belong to the conversations."""

    def get_cache_identity(self) -> dict[str, Any]:
        identity = super().get_cache_identity()
        if self.unit is None:
            identity.pop("unit")
        return identity

    def check(self) -> None:
        check_placeholders(self.prompt, "task.prompt", {"text"}, {"labels"})

    def check_model(self, model: LanguageModel) -> None:
        """Raise `EndowError` if the prompt for some utterance exceeds the context of `model`."""
        if self.unit == "conversation":
            (empty_prompt,) = self._build_prompts([""])
            check_context(empty_prompt.text, self.dataset.instances[:1], empty_prompt.max_tokens, model)
            return
        texts = set(self.dataset.reference)
        for utterance in self.dataset.utterances:
            texts.update(utterance.precomputed_transcripts.values())
        prompts = self._build_prompts(sorted(texts))
        token_limit = model.prompt_room(prompts[0].max_tokens)
        if all(fits_by_byte_length(prompt.text, token_limit) for prompt in prompts):
            return
        (prefix_token_count,) = count_min_tokens([prompts[0].prefix], model)
        token_count = prefix_token_count + max(count_min_tokens([prompt.suffix for prompt in prompts], model))
        if token_count > token_limit:
            raise EndowError(
                f"task.prompt with {len(self.dataset.labels)} labels and the longest utterance has {token_count} "
                f"tokens, but the model's context allows {token_limit}; use a model with a longer context, "
                "or shorten task.prompt or the names in task.labels"
            )

    def get_baseline_answer(self) -> str:
        label_counts = Counter(instance.references[0] for instance in self.dataset.instances)
        majority_label, _ = label_counts.most_common(1)[0]
        return majority_label

    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        if self.unit == "conversation":
            return self._classify_conversations(transcripts, model)
        texts = [
            transcript.texts[instance.utterance or 0]
            for transcript in transcripts
            for instance in transcript.conversation.instances
        ]
        parser = LabelParser(self._get_label_names())
        completions = model.generate_completions(self._build_prompts(texts))
        return group_answers(map(parser.parse, completions), transcripts)

    def _classify_conversations(
        self, transcripts: Sequence[ConversationTranscript], model: ModelClient
    ) -> list[list[Answer]]:
        (empty_prompt,) = self._build_prompts([""])
        prompt_groups = [
            self._build_prompts(chunk_transcript(transcript, empty_prompt.text, empty_prompt.max_tokens, model))
            for transcript in transcripts
        ]
        parser = LabelParser(self._get_label_names())
        return [
            [_vote_on_label(prompts, [parser.parse(completion) for completion in completions])]
            for prompts, completions in zip(
                prompt_groups, generate_grouped_completions(prompt_groups, model), strict=True
            )
        ]

    def _get_label_names(self) -> dict[str, str]:
        return {label: self.labels.get(label, label) for label in self.dataset.labels}

    def _build_prompts(self, texts: Sequence[str]) -> list[Prompt]:
        names = list(self._get_label_names().values())
        label_list = "\n".join(f"- {name}" for name in names)
        prefix_template, suffix_template = split_template(self.prompt, "text")
        prefix = fill_template(prefix_template, labels=label_list)
        suffixes = [fill_template(suffix_template, labels=label_list, text=text) for text in texts]
        # The limit must cover the longest label name, at an assumed two bytes per token.
        max_tokens = max(self.max_tokens, max(len(name.encode()) for name in names) // 2)
        choices = tuple(dict.fromkeys(names)) if self.decoding == "constrained" else ()
        return [
            Prompt(prefix, suffix, max_tokens, _TYPICAL_LABEL_TOKENS, choices, instance_index=index)
            for index, suffix in enumerate(suffixes)
        ]


def _vote_on_label(chunk_prompts: Sequence[Prompt], chunk_answers: Sequence[Answer]) -> Answer:
    """Return the label that covers the most text. Chunks without a label decide only if no chunk has one."""
    character_counts: Counter[str] = Counter()
    for prompt, answer in zip(chunk_prompts, chunk_answers, strict=True):
        if answer.status == "ok":
            character_counts[answer.text] += len(prompt.suffix)
    if not character_counts:
        return max(chunk_answers, key=lambda answer: answer.withheld)
    label, _ = character_counts.most_common(1)[0]
    return Answer(label, truncated=any(answer.truncated for answer in chunk_answers))
