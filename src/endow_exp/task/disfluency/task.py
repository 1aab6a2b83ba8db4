"""The disfluency probe: a model removes fillers, reparanda and restarts from spoken turns."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from endow_exp.cleaner.fillers import FillerCleaner
from endow_exp.cleaner.llm import LLMCleaner
from endow_exp.core.errors import EndowError
from endow_exp.core.files import list_files
from endow_exp.core.generation import Answer, ModelClient
from endow_exp.task.data_source import DataSource
from endow_exp.task.disfluency.json_format import read_json_turns
from endow_exp.task.disfluency.json_protocol import JsonProtocol
from endow_exp.task.disfluency.turns import DisfluencyDataset, Turn
from endow_exp.text.segmentation import casefold_text
from endow_exp.text.template import check_placeholders

MAX_TURN_TOKENS = 10_000
_FILLER_SUBTYPE = "discourse:filler"


@dataclass(kw_only=True)
class DisfluencyTask(DataSource):
    component_id = "Disfluency"

    corpus: dict[str, Any]
    """The `language` config of the corpus: its fillers, examples and prompts."""
    english: dict[str, Any]
    """The English `language` config, for `instructions="english"`."""
    filler_relation: str
    """The dependency relation that marks fillers."""
    listed_only: bool
    """Whether a token with that relation must also be a listed filler."""
    protocol: Literal["string", "json"] = "string"
    turns_per_prompt: int = 8
    instructions: Literal["english", "native"] = "english"
    prompt: str | None = None

    # The prompting settings belong to the system under test, not to the task, so that protocols share a results table.
    cache_excluded_fields: ClassVar = (
        *DataSource.cache_excluded_fields,
        "corpus",
        "english",
        "protocol",
        "turns_per_prompt",
        "instructions",
        "prompt",
    )

    def check(self) -> None:
        check_placeholders(self._prompt_template, "task.prompt", {"text"}, {"examples"})
        if self.turns_per_prompt < 1:
            raise EndowError(f"task.turns_per_prompt is {self.turns_per_prompt}; make it 1 or more")

    def provenance(self) -> dict[str, Any]:
        return {"fillers": self.corpus["fillers"]}

    def get_prompting_identity(self) -> tuple[str, object]:
        """Return the suffix of the model's name in results, and the values that determine the prompts."""
        name_suffix = ""
        turns_per_prompt = None
        if self.protocol == "json":
            name_suffix += ", json"
            turns_per_prompt = self.turns_per_prompt
        if self.instructions == "native":
            name_suffix += ", native"
        return name_suffix, (self._prompt_template, self.corpus["examples"], turns_per_prompt)

    def remove_disfluencies(self, model: ModelClient) -> tuple[list[Answer], Counter[str]]:
        """Return the model's output for each turn, and the counts of completions that violate the protocol."""
        texts = [turn.text for turn in self.dataset.turns]
        examples = self.corpus["examples"]
        if self.protocol == "string":
            return LLMCleaner(self._prompt_template, examples).rewrite_with_status(texts, model), Counter()
        protocol = JsonProtocol(self._prompt_template, examples, self.turns_per_prompt)
        return protocol.rewrite_with_status(texts, model), protocol.error_counts

    def get_baseline_answers(self) -> dict[str, list[Answer]]:
        texts = [turn.text for turn in self.dataset.turns]
        outputs = {"keep everything": texts, "filler rule": FillerCleaner(self.corpus["fillers"]).clean(texts)}
        return {name: [Answer(text) for text in output] for name, output in outputs.items()}

    @cached_property
    def dataset(self) -> DisfluencyDataset:
        path = self.locate_data()
        turns = [turn for file in list_files(path, ".conllu", ".json", ".jsonl") for turn in self._read_turns(file)]
        if not turns:
            raise EndowError(f"{path} has no turns; set task.path to CoNLL-U, or to the paper's JSON")
        for turn in turns:
            if len(turn.tokens) > MAX_TURN_TOKENS:
                raise EndowError(f"{path}: turn {turn.id} has over {MAX_TURN_TOKENS:,} tokens; split it")
        conversation_ids = list(dict.fromkeys(turn.conversation for turn in turns))
        strata = [""] * len(conversation_ids)
        selected_ids = set(self.select_items(conversation_ids, keys=conversation_ids, strata=strata))
        return DisfluencyDataset(tuple(turn for turn in turns if turn.conversation in selected_ids))

    def _read_turns(self, file: Path) -> list[Turn]:
        from endow_exp.task.disfluency.treebank import read_treebank

        if file.suffix.lower() in (".json", ".jsonl"):
            return read_json_turns(file)
        listed_fillers = set(map(casefold_text, self.corpus["fillers"]))

        def is_filler(relation: str, form: str) -> bool:
            if relation == _FILLER_SUBTYPE and self.filler_relation != _FILLER_SUBTYPE:
                raise EndowError(
                    f"{file} marks fillers as {relation}; use task=disfluency_sst, or set task.filler_relation"
                )
            if relation != self.filler_relation:
                return False
            return not self.listed_only or casefold_text(form) in listed_fillers

        return read_treebank(file, is_filler)

    @property
    def _prompt_template(self) -> str:
        language = self.corpus if self.instructions == "native" else self.english
        return self.prompt or str(language["prompts"][self.protocol])
