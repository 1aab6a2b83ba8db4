"""An oracle cleaner that repairs every error in the listed terms: the most that biasing toward them can gain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from endow_exp.attribution.cases import Turn
from endow_exp.attribution.term_matching import TermMatcher
from endow_exp.cleaner.base import ReferenceCleaner
from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Entity
from endow_exp.text.term_list import read_terms


@dataclass
class TermCleaner(ReferenceCleaner):
    component_id = "TermCleaner"

    path: str
    """A text file with one term on each line."""

    cache_excluded_fields: ClassVar = ("path",)

    def provenance(self) -> dict[str, Any]:
        return {"terms": sorted(self.get_listed_terms())}

    def get_listed_terms(self) -> list[str]:
        return list(self._matcher.terms_by_key.values())

    def repair_texts(self, references: Sequence[str], hypotheses: Sequence[str]) -> list[str]:
        texts = []
        for reference, hypothesis in zip(references, hypotheses, strict=True):
            # As an entity, a term of several words is one error span.
            entities = tuple(Entity(start, end, "") for start, end, _ in self._matcher.find_mentions(reference))
            texts.append(Turn(reference, hypothesis, entities).repair_terms(self._matcher.terms_by_key))
        return texts

    @cached_property
    def _matcher(self) -> TermMatcher:
        matcher = TermMatcher(read_terms(self.path, "cleaner.path"))
        if not matcher.terms_by_key:
            raise EndowError(f"cleaner.path={self.path} has no terms; write one term on each line")
        return matcher
