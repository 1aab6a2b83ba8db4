"""Ranks terms by their credit, or by how often they are misrecognized."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from endow_exp.attribution.cases import SCORE_TOLERANCE, Case
from endow_exp.attribution.spans import ErrorSpan
from endow_exp.attribution.statistics import ConversationSample, Estimate
from endow_exp.attribution.words import normalize_term

type SpansByTerm = Mapping[str, list[ErrorSpan]]


@dataclass(frozen=True)
class RankedTerm:
    term: str
    """The most common spelling in the reference."""
    term_key: str
    entity_class: str
    error_count: int
    misrecognitions: tuple[tuple[str, int], ...]
    """With their counts, most common first. The empty string is a deletion."""
    credit: Estimate
    """Net credit per case, on the conversations that ranked the term. Selection biases it upward."""


def group_spans(cases: Iterable[Case]) -> SpansByTerm:
    """Errors by term key, without insertions. A turn that several cases of a conversation share counts once."""
    turns = {(case.conversation_id, id(turn)): turn for case in cases for turn in case.turns}
    spans_by_term = defaultdict(list)
    for turn in turns.values():
        for span in turn.spans:
            if span.term_key:
                spans_by_term[span.term_key].append(span)
    return dict(spans_by_term)


def rank_terms(
    sample: ConversationSample, credits: Mapping[int, Mapping[str, float]], spans_by_term: SpansByTerm
) -> list[RankedTerm]:
    """The terms whose net credit in `sample` is positive, best first. `credits` is keyed by case index."""
    credits_by_term: dict[str, dict[int, float]] = defaultdict(dict)
    for case_index in sample.cases:
        for term_key, credit in credits.get(case_index, {}).items():
            credits_by_term[term_key][case_index] = credit
    terms = []
    for term_key, case_credits in credits_by_term.items():
        sums = sample.sum_by_conversation(case_credits)
        if term_key and sums.sum() > SCORE_TOLERANCE:
            terms.append(_describe_term(spans_by_term[term_key], sample.estimate_mean(sums)))
    return sorted(terms, key=lambda term: (-round(term.credit.value, 12), term.term_key))


def rank_frequent_terms(spans_by_term: SpansByTerm, stop_words: Collection[str]) -> list[str]:
    """The baseline: term keys by error count, without `stop_words`."""
    term_keys = spans_by_term.keys() - {normalize_term(word) for word in stop_words}
    return sorted(term_keys, key=lambda term_key: (-len(spans_by_term[term_key]), term_key))


def _describe_term(spans: list[ErrorSpan], credit: Estimate) -> RankedTerm:
    return RankedTerm(
        term=_find_most_common(" ".join(span.term.split()) for span in spans),
        term_key=spans[0].term_key,
        entity_class=_find_most_common(span.entity_class for span in spans),
        error_count=len(spans),
        misrecognitions=tuple(Counter(span.misrecognition.lower() for span in spans).most_common()),
        credit=credit,
    )


def _find_most_common(values: Iterable[str]) -> str:
    return Counter(values).most_common(1)[0][0]
