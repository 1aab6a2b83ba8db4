"""A rule-based cleaner that removes listed fillers and immediate repetitions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from endow_exp.cleaner.base import TextCleaner
from endow_exp.text.segmentation import split_words
from endow_exp.text.spoken_text import has_word, normalize_whitespace

_MAX_REPETITION_WORDS = 3
_SENTENCE_END = re.compile(r"[?!]|(?<!\.)\.(?!\.)")


@dataclass
class FillerCleaner(TextCleaner):
    component_id = "Fillers"

    fillers: list[str]

    def clean(self, texts: Sequence[str]) -> list[str]:
        return [self._clean_text(text) for text in texts]

    def _clean_text(self, text: str) -> str:
        without_fillers = self._filler_pattern.sub(" ", text) if self.fillers else text
        cleaned_text = " ".join(_remove_repetitions(without_fillers.split()))
        return text if cleaned_text == normalize_whitespace(text) else cleaned_text

    @cached_property
    def _filler_pattern(self) -> re.Pattern[str]:
        """Matches a filler and its trailing comma, but not inside a word: "uh" does not match in "uh-huh"."""
        alternatives = [
            rf"(?<![\w'-]){re.escape(filler)}(?![\w'-])" if has_word(filler) else re.escape(filler)
            for filler in sorted(self.fillers, key=len, reverse=True)
        ]
        return re.compile(rf"(?:{'|'.join(alternatives)})(?: ?,)?", re.IGNORECASE)


def _remove_repetitions(tokens: Sequence[str]) -> list[str]:
    """Remove the first of two consecutive equal word sequences, unless a sentence ends in it."""
    output_tokens: list[str] = []
    word_indices: list[int] = []  # of the output tokens that are not only punctuation
    folded_words: list[list[str]] = []
    for token in tokens:
        output_tokens.append(token)
        if not has_word(token):
            continue
        word_indices.append(len(output_tokens) - 1)
        folded_words.append(split_words(token))
        for length in range(1, min(_MAX_REPETITION_WORDS, len(folded_words) // 2) + 1):
            first_occurrence, second_occurrence = slice(-2 * length, -length), slice(-length, None)
            start, end = word_indices[-2 * length], word_indices[-length]
            is_repetition = folded_words[first_occurrence] == folded_words[second_occurrence]
            if is_repetition and not _SENTENCE_END.search("".join(output_tokens[start:end])):
                del output_tokens[start:end], folded_words[first_occurrence], word_indices[first_occurrence]
                word_indices[second_occurrence] = [index - (end - start) for index in word_indices[second_occurrence]]
                break
    return output_tokens
