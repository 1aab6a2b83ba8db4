"""The prompts that explain a lost answer about a whole court hearing. ASR errors are simulated."""

import argparse
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import mean

from endow_exp.attribution.cases import Candidate, Case, Turn
from endow_exp.attribution.explanation import search_repairs
from endow_exp.attribution.scorer import RepairScorer
from endow_exp.attribution.settings import AttributionSettings
from endow_exp.attribution.words import normalize_term
from endow_exp.core.generation import Prompt
from endow_exp.core.hashing import create_rng
from endow_exp.model.huggingface import HuggingFaceModel
from endow_exp.pipeline.dry_run import simulate_asr_errors
from endow_exp.task.datasets.qaconv import QAConvTask
from endow_exp.text.segmentation import split_words

_STRIDE_WORDS = 50
_CONTEXT_WORDS = 100

model = HuggingFaceModel("google/flan-t5-small")


@cache
def split_turn(text: str) -> list[tuple[list[str], frozenset[str]]]:
    words = text.split()
    bounds = pairwise([*range(0, len(words), _STRIDE_WORDS), len(words)])
    return [(words[start:end], frozenset(split_words(" ".join(words[start:end])))) for start, end in bounds]


def retrieve_passage(texts: Sequence[str], question: str) -> str:
    """Return the text around the part with the highest IDF-weighted overlap with `question`."""
    parts = [part for text in texts for part in split_turn(text)]
    query_words = frozenset(split_words(question))
    frequencies = Counter(word for _, vocabulary in parts for word in vocabulary & query_words)
    weights = {word: math.log(len(parts) / frequency) for word, frequency in frequencies.items()}
    scores = [math.fsum(weights[word] for word in vocabulary & query_words) for _, vocabulary in parts]
    best_index = scores.index(max(scores))
    words = [word for part_words, _ in parts[best_index : best_index + 3] for word in part_words]
    return " ".join(words[:_CONTEXT_WORDS])


@cache
def answer_question(passage: str, question: str) -> str:
    """Each cache miss is one prompt to the model."""
    (completion,) = model.reply([Prompt("", f"{passage}\n\nAnswer from the text above: {question}", 12)])
    return completion.text


def score_texts(texts: Sequence[str], question: str, gold_answers: Sequence[str]) -> float:
    answer = answer_question(retrieve_passage(texts, question), question)
    return float(normalize_term(answer) in map(normalize_term, gold_answers))


def search_case(case: Case) -> tuple[str, int, int]:
    """Return the status of the search, its reruns and the prompts that it sent."""

    def score_candidates(candidates: Sequence[Candidate]) -> list[float]:
        return [score_texts(texts, case.query, case.gold_answers) for _, texts in candidates]

    initial_count = answer_question.cache_info().misses
    scorer = RepairScorer([case], score_candidates)
    (result,) = search_repairs(scorer, AttributionSettings()).values()
    return result.status, scorer.call_count, answer_question.cache_info().misses - initial_count


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("path", type=Path, help="QAConv's directory")
parser.add_argument("--hearings", type=int, default=15)
arguments = parser.parse_args()

dataset = QAConvTask(prompt="", max_tokens=0).load_dataset(arguments.path)
hearings = [conversation for conversation in dataset.conversations if conversation.id.startswith("court")]
rows, question_count = [], 0
for index in create_rng("hearings").permutation(len(hearings))[: arguments.hearings]:
    hearing = hearings[index]
    references = [utterance.text for utterance in hearing.utterances]
    hypotheses = [simulate_asr_errors(text, "15%", (hearing.id, text)) for text in references]
    turns = tuple(map(Turn, references, hypotheses, strict=True))
    for instance in hearing.instances:
        question = instance.query, instance.references
        question_count += 1
        if score_texts(references, *question) and not score_texts(hypotheses, *question):
            case = Case(hearing.id, turns, 1, 0, *question)
            rows.append((*search_case(case), len(case.list_spans())))
            print(instance.id, *rows[-1], flush=True)
statuses, rerun_counts, prompt_counts, error_counts = zip(*rows, strict=True)
print(f"{len(rows)} of {question_count} answers lost, among {mean(error_counts):.0f} errors each: {Counter(statuses)}")
print(f"reruns: mean {mean(rerun_counts):.1f}, maximum {max(rerun_counts)}; prompts: mean {mean(prompt_counts):.1f}")
