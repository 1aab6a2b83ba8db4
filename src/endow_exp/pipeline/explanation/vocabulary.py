"""The names in the references, and the stop words of their language. Both come from spaCy, through the cache."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from endow_exp.attribution.term_matching import TermMatcher
from endow_exp.attribution.words import normalize_term
from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.hashing import get_library_identity
from endow_exp.core.transcript import Entity
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.pipeline.entities import find_entities
from endow_exp.text.tagging import Tagger, load_stop_words

_NUMERIC_CLASSES = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
"""As whole entities, their values would each be a term that no other conversation has."""


def find_names(references: Sequence[str], tagger: Tagger | None, executor: Executor) -> list[tuple[Entity, ...]]:
    """Return the names in each reference.

    A phrase is a name everywhere if it is tagged in at least half of its mentions, and otherwise nowhere, so that all
    its errors belong to one term.
    """
    if tagger is None:
        return [() for _ in references]
    class_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, entities in zip(references, find_entities(tagger, references, executor), strict=True):
        for start, end, entity_class in entities:
            if entity_class not in _NUMERIC_CLASSES:
                # spaCy includes a leading article in an entity.
                class_counts[normalize_term(text[start:end]).removeprefix("the ")][entity_class] += 1
    all_names = TermMatcher(class_counts)
    mention_counts = Counter(mention.term_key for text in references for mention in all_names.find_mentions(text))
    classes = {
        key: counts.most_common(1)[0][0]
        for key, counts in class_counts.items()
        if 2 * counts.total() >= mention_counts[key]
    }
    matcher = TermMatcher(classes)
    return [
        tuple(Entity(start, end, classes.get(key, "")) for start, end, key in matcher.find_mentions(text))
        for text in references
    ]


def get_stop_words(language: str, executor: Executor) -> frozenset[str]:
    """The list is cached, because importing spaCy takes seconds."""
    stage: Stage[str, list[str]] = FunctionStage(
        "stop_words", get_library_identity("spacy"), lambda codes: map(load_stop_words, codes), create_json_codec()
    )
    return frozenset(executor.map(stage, [language])[0])
