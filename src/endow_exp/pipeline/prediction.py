"""The answers of a task, from a language model or from a Python function."""

from collections.abc import Sequence

from endow_exp.core.dataset import ConversationTranscript
from endow_exp.core.generation import Answer
from endow_exp.execution.executor import DryRunExecutor, Executor
from endow_exp.model.function import FunctionModel
from endow_exp.pipeline.generation import CachedModelClient
from endow_exp.task.base import Task, group_answers


def predict_task_answers(
    task: Task, transcripts: Sequence[ConversationTranscript], client: CachedModelClient, executor: Executor
) -> list[list[Answer]]:
    if not isinstance(client.model, FunctionModel):
        return task.predict_answers(transcripts, client)
    inputs = [
        task.build_function_input(transcript, instance)
        for transcript in transcripts
        for instance in transcript.conversation.instances
    ]
    if isinstance(executor, DryRunExecutor):
        # The function may be slow or billed. Distinct answers make a judge's calls count as pending.
        return group_answers((Answer(item.text) for item in inputs), transcripts)
    outputs = client.model.compute_outputs(inputs)
    instances = [instance for transcript in transcripts for instance in transcript.conversation.instances]
    return group_answers(map(task.parse_function_output, outputs, instances, strict=True), transcripts)
