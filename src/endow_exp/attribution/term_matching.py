"""Finds listed terms in texts, and counts how often a hypothesis misses or falsely inserts them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from endow_exp.attribution.words import find_words, normalize_term


class TermMention(NamedTuple):
    start: int
    end: int
    term_key: str


class TermCounts(NamedTuple):
    mentions: int
    """In the references."""
    misses: int
    false_insertions: int


class TermMatcher:
    """Matches whole words, without regard to case and punctuation."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms_by_key = {key: term for term in terms if (key := normalize_term(term))}
        self._word_counts = sorted({len(key.split()) for key in self.terms_by_key}, reverse=True)

    def find_mentions(self, text: str) -> Iterator[TermMention]:
        """Yield mentions that do not overlap. Of those that start at one word, the longest is chosen."""
        words = find_words(text)
        index = 0
        while index < len(words):
            step = 1
            for word_count in self._word_counts:
                window = words[index : index + word_count]
                key = " ".join(word.key for word in window)
                if key in self.terms_by_key:
                    yield TermMention(window[0].start, window[-1].end, key)
                    step = len(window)
                    break
            index += step

    def count_errors(self, references: Sequence[str], hypotheses: Sequence[str]) -> dict[str, TermCounts]:
        """Return the counts of each term. A false insertion is a mention beyond those of the utterance's reference."""
        mentions: Counter[str] = Counter()
        misses: Counter[str] = Counter()
        false_insertions: Counter[str] = Counter()
        for reference, hypothesis in zip(references, hypotheses, strict=True):
            expected, actual = self._count_mentions(reference), self._count_mentions(hypothesis)
            mentions.update(expected)
            misses.update(expected - actual)
            false_insertions.update(actual - expected)
        return {
            term: TermCounts(mentions[key], misses[key], false_insertions[key])
            for key, term in self.terms_by_key.items()
        }

    def _count_mentions(self, text: str) -> Counter[str]:
        return Counter(mention.term_key for mention in self.find_mentions(text))
