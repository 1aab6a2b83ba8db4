"""Estimates of the results that a dry run does not compute.

Later stages compute equal prompts once, so an estimate must differ from the reference about as often as the real
result does.
"""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from endow_exp.core.audio import Audio
from endow_exp.core.generation import Completion, Prompt
from endow_exp.core.hashing import create_rng
from endow_exp.text.spoken_text import has_word
from endow_exp.text.tagging import TaggedText, WordType

PLACEHOLDER_AUDIO = Audio(np.zeros(1, dtype=np.float32), 1)

_SUBSTITUTE_WORDS = ("that", "time", "going", "good", "really", "people", "know", "thing", "with", "there")
_DELETION_FRACTION = 0.4
_MAX_FUNCTION_WORD_LENGTH = 3
_CONTENT_TYPE_DISTRIBUTION = [WordType.nouns] * 9 + [WordType.verbs] * 6 + [WordType.adjs] * 2 + [WordType.advs] * 3


def simulate_asr_errors(text: str, level: float | str | None, seed: object) -> str:
    wer = _estimate_wer(level)
    rng = create_rng("guess", seed)
    words = []
    for word in re.sub(r" (?=[,.?!'])", "", text).split():
        random_value = rng.random()
        if random_value > wer:
            words.append(word)
        elif random_value > _DELETION_FRACTION * wer:
            words.append(_SUBSTITUTE_WORDS[rng.integers(len(_SUBSTITUTE_WORDS))])
    hypothesis = " ".join(words)
    return hypothesis[:1].upper() + hypothesis[1:]


def estimate_tags(text: str) -> TaggedText:
    tokens = re.findall(r"[\w']+ ?|\S ?", text)
    return TaggedText(tokens, [_estimate_word_type(token, is_first=index == 0) for index, token in enumerate(tokens)])


def estimate_completions(prompts: Sequence[Prompt], count_input_tokens: Callable[[str], int]) -> Iterator[Completion]:
    """`count_input_tokens` includes the chat template, so the template is subtracted once for each prompt."""
    count_tokens = cache(count_input_tokens)
    for prompt in prompts:
        input_tokens = count_tokens(prompt.tools + prompt.prefix) + count_tokens(prompt.suffix) - count_tokens("")
        output_tokens = min(prompt.max_tokens, prompt.typical_tokens or prompt.max_tokens)
        text = " ".join([str(zlib.crc32(prompt.text.encode())), *["word"] * (output_tokens - 3)])
        yield Completion(text, "ok", input_tokens, output_tokens)


def _estimate_wer(level: float | str | None) -> float:
    if level is None:
        return 0.05
    if isinstance(level, float) and not 0 < level < 1:  # an SNR in dB, and not a packet loss rate
        return 0.08 + 0.85 / (1 + math.exp((level + 4) / 3))
    return 0.15


def _estimate_word_type(token: str, is_first: bool) -> int:
    word = token.strip().lower()
    is_content_word = len(word) > _MAX_FUNCTION_WORD_LENGTH
    word_type = WordType.noncontent
    if is_content_word:
        word_type = _CONTENT_TYPE_DISTRIBUTION[zlib.crc32(word.encode()) % len(_CONTENT_TYPE_DISTRIBUTION)]
    if not is_first and has_word(token) and (token[0].isdigit() or (token[0].isupper() and is_content_word)):
        word_type |= WordType.ents
    return int(word_type)
