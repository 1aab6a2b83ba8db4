"""The steps of an explanation, in order: search, credit, ranking and held-out validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from endow_exp.attribution.cases import Candidate, Case, RepairSet, ScoreFunction, SignalFunction
from endow_exp.attribution.credit import compute_term_credits
from endow_exp.attribution.scorer import RepairScorer
from endow_exp.attribution.search import RepairSearch, SearchResult
from endow_exp.attribution.settings import AttributionSettings, split_cases
from endow_exp.attribution.statistics import ConversationSample
from endow_exp.attribution.terms import RankedTerm, group_spans, rank_frequent_terms, rank_terms
from endow_exp.attribution.validation import SIGNIFICANCE_LEVEL, CurvePoint, TermGain, measure_curve, measure_term_gains


@dataclass(frozen=True)
class Explanation:
    search_results: dict[int, SearchResult]
    """By case index, for each case whose hypothesis score differs from its reference score."""
    terms: list[RankedTerm]
    """Ranked on the selection part, best first."""
    overall_terms: list[RankedTerm]
    """Ranked on all conversations, so with the terms of the held-out part too. No gain is measured for this order."""
    curve: list[CurvePoint]
    """The held-out gain of the first `terms`."""
    baseline_curve: list[CurvePoint]
    """The same for the most frequent errors of the selection part. It includes the list lengths of `curve`."""
    term_gains: dict[str, TermGain]
    """By term key, the held-out gain of each term of the longest list. Empty unless that list's gain is significant."""
    held_out_conversation_ids: list[str]
    call_count: int

    @property
    def hotwords(self) -> list[str]:
        supported_keys = {key for key, term_gain in self.term_gains.items() if term_gain.is_supported}
        return [term.term for term in self.terms if term.term_key in supported_keys]


def explain_loss(
    cases: Sequence[Case],
    score_function: ScoreFunction,
    settings: AttributionSettings,
    signal_function: SignalFunction | None = None,
) -> Explanation:
    """`cases` holds every instance of one condition, including those that lost nothing."""
    scorer = RepairScorer(cases, score_function)
    search_results = search_repairs(scorer, settings, signal_function)
    credits = {index: compute_term_credits(cases[index], result) for index, result in search_results.items()}

    selection, held_out = (ConversationSample(cases, part, settings.seed) for part in split_cases(cases, settings))
    spans_by_term = group_spans(cases)
    terms = rank_terms(selection, credits, spans_by_term)
    overall_terms = rank_terms(ConversationSample(cases, range(len(cases)), settings.seed), credits, spans_by_term)

    term_keys = [term.term_key for term in terms[: max(settings.list_lengths)]]
    curve = measure_curve(term_keys, settings.list_lengths, held_out, scorer)
    frequent_keys = rank_frequent_terms(group_spans(selection.cases.values()), settings.stop_words)
    baseline_lengths = {*settings.list_lengths, *(point.term_count for point in curve)}
    baseline_curve = measure_curve(frequent_keys, baseline_lengths, held_out, scorer)
    # This single test bounds the probability of any hotword where errors do not matter.
    is_significant = bool(curve) and curve[-1].p_value <= SIGNIFICANCE_LEVEL
    term_gains = measure_term_gains(term_keys, held_out, scorer) if is_significant else {}
    return Explanation(
        search_results=search_results,
        terms=terms,
        overall_terms=overall_terms,
        curve=curve,
        baseline_curve=baseline_curve,
        term_gains=term_gains,
        held_out_conversation_ids=held_out.conversation_ids,
        call_count=scorer.call_count,
    )


def search_repairs(
    scorer: RepairScorer, settings: AttributionSettings, signal_function: SignalFunction | None = None
) -> dict[int, SearchResult]:
    """Cases that score better on the hypothesis are searched too: their repairs count against a term."""
    searches = {}
    for index, case in enumerate(scorer.cases):
        if case.loss:
            get_signals = partial(_compute_signals, signal_function, index, case) if signal_function else None
            searches[index] = RepairSearch(case, settings.max_calls, settings.min_recovery, get_signals).run()
    return scorer.run_searches(searches)


def _compute_signals(
    signal_function: SignalFunction, case_index: int, case: Case, repair_sets: list[RepairSet]
) -> Sequence[float]:
    return signal_function([Candidate(case_index, case.build_texts(repairs)) for repairs in repair_sets])
