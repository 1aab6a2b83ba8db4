"""Converts an explanation to its stored form."""

import math
from collections.abc import Collection

from endow_exp.attribution.cases import Case, SpanId, Turn
from endow_exp.attribution.explanation import Explanation
from endow_exp.attribution.search import SearchResult
from endow_exp.attribution.statistics import Estimate
from endow_exp.attribution.validation import CurvePoint
from endow_exp.pipeline.explanation.likelihood import LIKELIHOOD_STAGE
from endow_exp.pipeline.explanation.task_rerun import CaseOrigin, TaskRerun
from endow_exp.records.explanation import CurveEntry, ExplanationRecord, Interval, LostInstance, TermEntry, TextSegment


def build_explanation_record(run_id: str, rerun: TaskRerun, explanation: Explanation) -> ExplanationRecord:
    cases, evaluation = rerun.cases, rerun.evaluation
    lost_instances = [
        _describe_lost_instance(cases[index], rerun.origins[index], result)
        for index, result in explanation.search_results.items()
        if cases[index].loss > 0
    ]
    selected_count = explanation.curve[-1].term_count if explanation.curve else 0
    usage = evaluation.clients["model"].spent_usage
    return ExplanationRecord(
        run_id=run_id,
        title=f"{evaluation.job.names['task']} · {evaluation.job.names['model']}",
        level=rerun.level_name,
        metric=rerun.metric_name,
        reference_score=math.fsum(case.reference_score for case in cases) / len(cases),
        hypothesis_score=math.fsum(case.hypothesis_score for case in cases) / len(cases),
        changed_score_count=rerun.changed_score_count,
        conversation_count=len({case.conversation_id for case in cases}),
        held_out_conversations=explanation.held_out_conversation_ids,
        terms=_describe_terms(explanation),
        selected_terms=[term.term for term in explanation.terms[:selected_count]],
        curve=list(map(_describe_curve_point, explanation.curve)),
        baseline_curve=list(map(_describe_curve_point, explanation.baseline_curve)),
        lost_instances=sorted(lost_instances, key=lambda lost: (lost.status == "unexplained", -lost.loss)),
        rerun_count=explanation.call_count,
        computed_call_count=usage.calls + evaluation.executor.statistics[LIKELIHOOD_STAGE].computed_count,
        dollars=usage.dollars,
    )


def _describe_terms(explanation: Explanation) -> list[TermEntry]:
    selection_ranks = {term.term_key: rank for rank, term in enumerate(explanation.terms, start=1)}
    entries = []
    for term in explanation.overall_terms:
        term_gain = explanation.term_gains.get(term.term_key)
        entry = TermEntry(
            term=term.term,
            misrecognitions=list(term.misrecognitions),
            entity_class=term.entity_class,
            error_count=term.error_count,
            credit=_convert_estimate(term.credit),
            selection_rank=selection_ranks.get(term.term_key),
            held_out_gain=_convert_estimate(term_gain.gain) if term_gain else Interval(),
            is_hotword=term_gain is not None and term_gain.is_supported,
        )
        entries.append(entry)
    return entries


def _describe_curve_point(point: CurvePoint) -> CurveEntry:
    gain, fraction = _convert_estimate(point.gain), _convert_estimate(point.recovered_fraction)
    return CurveEntry(term_count=point.term_count, gain=gain, recovered_fraction=fraction)


def _convert_estimate(estimate: Estimate) -> Interval:
    return Interval(*(None if math.isnan(number) else number for number in estimate))


def _describe_lost_instance(case: Case, origin: CaseOrigin, result: SearchResult) -> LostInstance:
    causal_ids = frozenset[SpanId]().union(*result.repair_sets)
    turn_indices = [0] if len(case.turns) == 1 else sorted({span_id.turn_index for span_id in causal_ids})
    return LostInstance(
        conversation=case.conversation_id,
        instance=origin.instance.id,
        query=case.query,
        gold_answers=list(case.gold_answers),
        answer=origin.answer,
        loss=case.loss,
        status=result.status,
        repair_sets=[
            [(span.misrecognition, span.term) for span in map(case.get_span, sorted(repairs))]
            for repairs in result.repair_sets
        ],
        turns=[_split_turn(case.turns[index], index, causal_ids) for index in turn_indices],
        error_count=sum(len(turn.spans) for turn in case.turns),
        rerun_count=len(result.gains),
    )


def _split_turn(turn: Turn, turn_index: int, causal_ids: Collection[SpanId]) -> list[TextSegment]:
    segments, position = [], 0
    for span_index, span in enumerate(turn.spans):
        segments.append(TextSegment("correct", turn.hypothesis[position : span.edit.start]))
        is_causal = SpanId(turn_index, span_index) in causal_ids
        hypothesis = turn.hypothesis[span.edit.start : span.edit.end]
        segments.append(TextSegment("causal" if is_causal else "harmless", hypothesis, span.edit.replacement))
        position = span.edit.end
    return [*segments, TextSegment("correct", turn.hypothesis[position:])]
