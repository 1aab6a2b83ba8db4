"""Simulated tasks for attribution, in which the errors that matter are known."""

import random

from endow_exp.attribution.cases import Case, Turn


class PlantedTask:
    """Scores with `score_text(conversation_id, text)`, and records each batch of candidates."""

    def __init__(self, conversations, score_text, query=""):
        """`conversations` holds a list of (reference, hypothesis) pairs for each case."""
        self.score_text = score_text
        self.batches = []
        self.cases = []
        for index, pairs in enumerate(conversations):
            scores = [score_text(index, " ".join(texts)) for texts in zip(*pairs, strict=True)]
            self.cases.append(Case(str(index), tuple(Turn(*pair) for pair in pairs), *scores, query=query))

    def __call__(self, candidates):
        self.batches.append(candidates)
        return [self.score_text(index, " ".join(texts)) for index, texts in candidates]


def create_word_pairs(word_count, words_per_turn):
    """Turns in which each word `wN` is misrecognized as `xN`, with a correct word between any two errors."""
    turns = [range(start, min(start + words_per_turn, word_count)) for start in range(0, word_count, words_per_turn)]
    return [tuple(" and ".join(f"{prefix}{index}" for index in turn) for prefix in "wx") for turn in turns]


def draw_uniform(*seed_parts):
    """A number in [0, 1) that depends only on `seed_parts`."""
    return random.Random(repr(seed_parts)).random()
