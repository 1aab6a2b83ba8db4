"""SmolLM2-135M on the tasks' own prompts: endow against plain `generate`, alone and in padded batches."""

from itertools import batched

from benchmarks import baseline
from benchmarks.measurement import DATA, SMOLLM, print_header, print_row, run_in_subprocess, time_call
from endow_exp.cli.arguments import create_job_parser
from endow_exp.config.component_loader import load_component
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.core.generation import Completion
from endow_exp.model.huggingface import HuggingFaceModel


class PromptRecorder(HuggingFaceModel):
    """Keeps the first round of prompts. Later ones would merge its empty replies."""

    prompts = None

    def count(self, texts):
        return super().count(texts) if texts else []

    def generate_completions(self, prompts):
        self.prompts = self.prompts or prompts
        return [Completion("")] * len(prompts)


def collect_prompts(*overrides):
    config, _ = HydraComposer(create_job_parser("run").parse_args(overrides)).compose_config(list(overrides))
    task, recorder = load_component("task", config["task"]), PromptRecorder(SMOLLM)
    task.predict_answers(task.dataset.split_by_conversation(task.dataset.reference), recorder)
    return list(dict.fromkeys(recorder.prompts))


def measure_backend(batch_size, workloads):
    """A `batch_size` of None is endow."""
    if batch_size is None:
        model = HuggingFaceModel(SMOLLM)
        generate, batch_size = lambda prompts: [reply.text for reply in model.reply(prompts)], 64
    else:
        generate = baseline.load_language_model(SMOLLM)
    generate(workloads[-1][:1])
    return [
        time_call(
            lambda prompts: [text for batch in batched(prompts, batch_size, strict=False) for text in generate(batch)],
            prompts,
        )
        for prompts in workloads
    ]


def main():
    workloads = {
        "QMSum": collect_prompts("task=qmsum", f"task.path={DATA}/qmsum/test/IS1003a.json"),
        "MRDA": collect_prompts("task=mrda", f"task.path={DATA}/mrda/test", "task.limit=1")[:64],
    }
    batch_sizes = {"plain": 1, "padded batches of 16": 16, "endow": None}
    results = {
        name: run_in_subprocess(measure_backend, batch_size, list(workloads.values()))
        for name, batch_size in batch_sizes.items()
    }
    print_header("Prompts", "Path", "Seconds", "Against plain", "Same answer as plain", "Peak GB")
    for index, (task, prompts) in enumerate(workloads.items()):
        baseline_seconds, baseline_texts = results["plain"][0][index]
        for name, (measurements, peak_gb) in results.items():
            seconds, texts = measurements[index]
            equal_count = sum(expected == actual for expected, actual in zip(baseline_texts, texts, strict=True))
            print_row(
                f"{len(prompts)} of {task}", name, seconds, f"{baseline_seconds / seconds:.1f}x", equal_count, peak_gb
            )


if __name__ == "__main__":
    main()
