"""Reruns a job's task on single instances, with partly repaired transcripts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, chain
from typing import NamedTuple

from endow_exp.attribution.cases import SCORE_TOLERANCE, Candidate, Case, Turn
from endow_exp.core.dataset import REFERENCE, Condition, Conversation, ConversationTranscript, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, Prompt
from endow_exp.pipeline.evaluation import CurveEvaluation
from endow_exp.pipeline.explanation.stored_level import StoredLevel
from endow_exp.pipeline.explanation.vocabulary import find_names
from endow_exp.pipeline.scoring import score_answers

_BATCH_SIZE = 1024
"""Bounds the memory of the prompts, each of which can hold a whole conversation."""


class CaseOrigin(NamedTuple):
    conversation: Conversation
    instance: Instance
    hypotheses: list[str]
    """Of all utterances of the conversation."""
    answer: str


def list_rerun_metrics(evaluation: CurveEvaluation) -> list[str]:
    """Return the names of the scores that need no judge. `Metric.ranges` can include the judge's."""
    metric, instances = evaluation.job.metric, evaluation.dataset.instances
    if metric.requires_judge:
        (scores,) = metric.score([(instances[0], Answer(""))])
        return list(scores)
    return list(metric.get_ranges(instances))


class TaskRerun:
    """`cases` and `origins` have an entry for each instance that has a score on the reference and on the level."""

    def __init__(self, evaluation: CurveEvaluation, level: StoredLevel) -> None:
        self.evaluation = evaluation
        self.level_name = level.name
        self.metric_name = level.metric
        self.changed_score_count = 0
        """The scores on unrepaired transcripts that differ from those that the run stored."""
        self.cases: list[Case] = []
        self.origins: list[CaseOrigin] = []
        self._add_cases(level)
        if not self.cases:
            raise EndowError(
                f"no instance has a score both on the reference and at level {level.name}; use another level"
            )

    def score_candidates(self, candidates: Sequence[Candidate]) -> list[float]:
        """The `ScoreFunction` of `cases`."""
        scores = []
        for batch in batched(candidates, _BATCH_SIZE, strict=False):
            self._clear_requests()
            answers = [
                answer for (answer,) in self.evaluation.predict_answers(list(map(self._build_transcript, batch)))
            ]
            instances = [self.origins[candidate.case_index].instance for candidate in batch]
            unchanged_scores = [self.cases[candidate.case_index].hypothesis_score for candidate in batch]
            scores += self._score_answers(instances, answers, unchanged_scores)
        return scores

    def list_prompts(self, candidate: Candidate) -> list[Prompt]:
        """Return the requests that the task makes for `candidate`."""
        self._clear_requests()
        self.evaluation.predict_answers([self._build_transcript(candidate)])
        return list(self.evaluation.clients["model"].completions)

    def _clear_requests(self) -> None:
        self.evaluation.clients["model"].completions.clear()

    def _build_transcript(self, candidate: Candidate) -> ConversationTranscript:
        conversation, instance, hypotheses, _ = self.origins[candidate.case_index]
        texts = candidate.texts
        if instance.utterance is not None:
            texts = list(hypotheses)
            (texts[instance.utterance],) = candidate.texts
        omitted_instances = tuple(other for other in conversation.instances if other is not instance)
        conversation = replace(conversation, instances=(instance,), omitted_instances=omitted_instances)
        return self.evaluation.source.build_transcript(conversation, Condition(self.level_name), texts)

    def _add_cases(self, level: StoredLevel) -> None:
        dataset = self.evaluation.dataset
        self.evaluation.source.load_alignments()
        entities = find_names(level.references, self.evaluation.job.tagger, self.evaluation.executor)
        all_turns = tuple(map(Turn, level.references, level.hypotheses, entities, strict=True))
        reference_scores, _ = self._rescore_level(REFERENCE, level.references, level.reference_scores)
        results = zip(
            reference_scores, *self._rescore_level(level.name, level.hypotheses, level.hypothesis_scores), strict=True
        )
        for conversation, span in zip(dataset.conversations, dataset.spans, strict=True):
            conversation_turns, hypotheses = all_turns[span], level.hypotheses[span]
            for instance in conversation.instances:
                reference_score, score, answer = next(results)
                if reference_score is None or score is None:
                    continue
                turns = conversation_turns if instance.utterance is None else (conversation_turns[instance.utterance],)
                self.cases.append(
                    Case(conversation.id, turns, reference_score, score, instance.query, instance.references)
                )
                self.origins.append(CaseOrigin(conversation, instance, hypotheses, answer))

    def _rescore_level(
        self, level_name: str, texts: list[str], stored_scores: list[float | None]
    ) -> tuple[list[float | None], list[str]]:
        """Return the scores and answers, from cached completions.

        The stored scores would not be comparable with those of reruns if a parser or a `predict` function has changed.
        """
        evaluation, dataset = self.evaluation, self.evaluation.dataset
        transcripts = evaluation.source.build_transcripts(dataset, Condition(level_name), texts)
        answers = list(chain.from_iterable(evaluation.predict_answers(transcripts)))
        scores = self._score_answers(dataset.instances, answers, stored_scores)
        for score, stored_score in zip(scores, stored_scores, strict=True):
            if score is not None and stored_score is not None:
                self.changed_score_count += not math.isclose(score, stored_score, abs_tol=SCORE_TOLERANCE)
        return scores, [answer.text for answer in answers]

    def _score_answers[Default](
        self, instances: Sequence[Instance], answers: Sequence[Answer], defaults: Sequence[Default]
    ) -> list[float | Default]:
        """An excluded answer, and one that a dry run cannot score, gets its entry of `defaults`."""
        job = self.evaluation.job
        rows = score_answers(instances, answers, job.metric, self.evaluation.executor)
        scores: list[float | Default] = []
        for answer, row, default in zip(answers, rows, defaults, strict=True):
            is_excluded = answer.withheld and job.config.withheld == "excluded"
            scores.append(default if is_excluded else row.get(self.metric_name, default))
        return scores
