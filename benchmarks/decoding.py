"""Accuracy and relative time of free and constrained decoding on a sample of Banking77.

Usage: python -m benchmarks.decoding BANKING77_TEST_CSV [MODEL_NAME]
"""

import csv
import random
import sys
import time
from pathlib import Path

from endow_exp.core.generation import Prompt
from endow_exp.model.huggingface import HuggingFaceModel
from endow_exp.text.label_parser import LabelParser

LABEL_COUNT = 15
"""All 77 labels exceed the context of Flan-T5."""
ROWS_PER_LABEL = 8


def sample_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    rng = random.Random(0)
    sample = []
    for label in rng.sample(sorted({row["category"] for row in rows}), LABEL_COUNT):
        sample += rng.sample([row for row in rows if row["category"] == label], ROWS_PER_LABEL)
    return sample


def build_prompts(rows: list[dict[str, str]], labels: tuple[str, ...]) -> list[Prompt]:
    label_list = "\n".join(f"- {label}" for label in labels)
    prefix = f"Choose the label that fits the utterance best. Reply with the label only.\n\nLabels:\n{label_list}\n\n"
    return [Prompt(prefix, f"Utterance: {row['text']}\nLabel:", 24, choices=labels) for row in rows]


def compare_decoding(path: str, model_name: str = "google/flan-t5-small") -> None:
    rows = sample_rows(Path(path))
    labels = tuple(sorted({row["category"] for row in rows}))
    model, parser = HuggingFaceModel(model_name), LabelParser({label: label for label in labels})
    constrained = build_prompts(rows, labels)
    model.reply(constrained[:1])  # loads the weights
    seconds = {}
    for mode, prompts in (
        ("free", [prompt._replace(choices=()) for prompt in constrained]),
        ("constrained", constrained),
    ):
        start = time.process_time()
        answers = [parser.parse(reply) for reply in model.reply(prompts)]
        seconds[mode] = time.process_time() - start
        correct_count = sum(answer.text == row["category"] for answer, row in zip(answers, rows, strict=True))
        unusable_count = sum(answer.status != "ok" for answer in answers)
        ratio = seconds[mode] / seconds["free"]
        print(f"{mode}: {correct_count}/{len(rows)} correct, {unusable_count} unusable, {ratio:.2f}x CPU time")


if __name__ == "__main__":
    compare_decoding(*sys.argv[1:])
