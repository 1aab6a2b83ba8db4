"""Restores the examples of a format 1 run, which stored truncated utterances in order of relevance."""

from collections import defaultdict
from typing import Any

from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run

type Row = dict[str, Any]

_STORED_TEXT_LENGTH = 700


def restore_examples(run: Run, examples: list[Row]) -> list[Row]:
    """Return `examples` with whole utterances in spoken order, which are looked up in the run's transcripts."""
    if not examples:
        return []
    uncleaned_rows = run.read_rows(artifact_names.TRANSCRIPTS)
    has_cleaner = any(example["cleaner"] != UNCLEANED for example in examples)
    cleaned_rows = run.read_rows(artifact_names.CLEANED_TRANSCRIPTS) if has_cleaner else []
    uncleaned_texts, cleaned_texts = _group_texts_by_level(uncleaned_rows), _group_texts_by_level(cleaned_rows)
    indices_by_prefix = defaultdict(list)
    for index, reference in enumerate(uncleaned_texts[REFERENCE]):
        indices_by_prefix[reference[:_STORED_TEXT_LENGTH]].append(index)

    restored_examples = []
    for example in examples:
        texts_by_variant = {"reference": uncleaned_texts[REFERENCE], "heard": uncleaned_texts[example["level"]]}
        if example["cleaner"] != UNCLEANED:
            texts_by_variant["cleaned"] = cleaned_texts[example["level"]]
        indexed_utterances = [
            _restore_utterance(utterance, indices_by_prefix, texts_by_variant) for utterance in example["utterances"]
        ]
        indexed_utterances.sort(key=lambda pair: pair[0])
        restored_examples.append(example | {"utterances": [utterance for _, utterance in indexed_utterances]})
    return restored_examples


def _group_texts_by_level(rows: list[Row]) -> dict[str, list[str]]:
    texts_by_level = defaultdict(list)
    for row in rows:
        texts_by_level[row["level"]].append(row["text"])
    return texts_by_level


def _restore_utterance(
    utterance: Row, indices_by_prefix: dict[str, list[int]], texts_by_variant: dict[str, list[str]]
) -> tuple[int, Row]:
    """Return the utterance's index in the dataset, and its row with whole texts."""
    for index in indices_by_prefix[utterance["reference"][:_STORED_TEXT_LENGTH]]:
        texts = {variant: variant_texts[index] for variant, variant_texts in texts_by_variant.items()}
        if all(text.startswith(utterance[variant][:_STORED_TEXT_LENGTH]) for variant, text in texts.items()):
            return index, utterance | texts
    return 0, utterance
