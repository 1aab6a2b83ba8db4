"""The accuracy of extracted fields."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from endow_exp.core.dataset import UNANSWERABLE, Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.base import Metric
from endow_exp.text.field_values import ValueMatcher
from endow_exp.text.field_values.dates import DateOrder
from endow_exp.text.field_values.fields import Field, parse_fields
from endow_exp.text.normalization import NORMALIZER_LIBRARIES

FIELD_ACCURACY = "field_accuracy"
_PRESENT_ACCURACY = "present_accuracy"
_ABSENT_ACCURACY = "absent_accuracy"


@dataclass(kw_only=True)
class ValueMetric(Metric):
    """A metric that matches typed values."""

    result_libraries: ClassVar = NORMALIZER_LIBRARIES

    language: str = "en"
    date_order: DateOrder | None = None

    @cached_property
    def matcher(self) -> ValueMatcher:
        return ValueMatcher(self.language, self.date_order)


@dataclass(kw_only=True)
class FieldMetric(ValueMetric):
    """Each instance is one field of one conversation, and its query is the field's name."""

    component_id = "Fields"

    kind: ClassVar = "field"
    ranges: ClassVar = {FIELD_ACCURACY: 1.0}

    fields: dict[str, Any] = field(default_factory=dict)

    def get_ranges(self, instances: Sequence[Instance]) -> Mapping[str, float]:
        """The scores of present and of absent values are reported only if the data has both."""
        names = [FIELD_ACCURACY]
        if len({bool(instance.references) for instance in instances}) > 1:
            names += [_PRESENT_ACCURACY, _ABSENT_ACCURACY]
        scored_fields = {instance.query for instance in instances}
        names += [format_score_name(name) for name in self.fields if name in scored_fields]
        return dict.fromkeys(names, 1.0)

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        scores = []
        for instance, answer in pairs:
            subset_name = _PRESENT_ACCURACY if instance.references else _ABSENT_ACCURACY
            names = (FIELD_ACCURACY, subset_name, format_score_name(instance.query))
            scores.append(dict.fromkeys(names, float(self._is_correct(instance, answer))))
        return scores

    def _is_correct(self, instance: Instance, answer: Answer) -> bool:
        if answer.status != "ok":
            return False
        if answer.text == UNANSWERABLE:
            return not instance.references
        value_type = self._definitions[instance.query].type
        return any(self.matcher.is_match(value_type, reference, answer.text) for reference in instance.references)

    @cached_property
    def _definitions(self) -> dict[str, Field]:
        return parse_fields(self.fields)


def format_score_name(field_name: str) -> str:
    """Return the name of the score of one field or argument, which is valid as a column and in MLflow."""
    return "accuracy_" + re.sub(r"\W+", "_", field_name)
