"""The gold answer's log-likelihood under a local model, as the signal that orders a search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from endow_exp.attribution.cases import Candidate, SignalFunction
from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.dataset import UNANSWERABLE
from endow_exp.core.generation import Prompt
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.pipeline.explanation.task_rerun import TaskRerun
from endow_exp.task.classification import ClassificationTask
from endow_exp.task.question_answering import QuestionAnsweringTask

LIKELIHOOD_STAGE = "likelihood"


def create_signal_function(rerun: TaskRerun) -> SignalFunction | None:
    """Return None unless the model gives likelihoods, and the task's completion is the answer itself."""
    job = rerun.evaluation.job
    if not job.model.supports_likelihood:
        return None
    if isinstance(job.task, ClassificationTask):
        return _LikelihoodSignal(rerun, job.task.labels).compute_signals
    if isinstance(job.task, QuestionAnsweringTask):
        return _LikelihoodSignal(rerun, {}).compute_signals
    return None


@dataclass
class _LikelihoodSignal:
    rerun: TaskRerun
    completions_by_answer: dict[str, str]
    """The gold answers whose completion is another text."""

    def compute_signals(self, candidates: Sequence[Candidate]) -> list[float]:
        """Of a transcript in several chunks, only the chunks in which `candidates` differ are scored."""
        evaluation = self.rerun.evaluation
        gold_answer = next(iter(self.rerun.cases[candidates[0].case_index].gold_answers), UNANSWERABLE)
        completion = self.completions_by_answer.get(gold_answer, gold_answer)
        prompt_lists = [self.rerun.list_prompts(candidate) for candidate in candidates]
        common_prompts = set.intersection(*map(set, prompt_lists))
        model = evaluation.job.model
        stage: Stage[tuple[Prompt, str], float] = FunctionStage(
            LIKELIHOOD_STAGE, model.cache_identity, model.compute_log_likelihoods, create_json_codec()
        )
        signals = []
        for prompts in prompt_lists:
            pairs = [(prompt, completion) for prompt in prompts if prompt not in common_prompts]
            signals.append(max(evaluation.executor.map(stage, pairs), default=-math.inf))
        return signals
