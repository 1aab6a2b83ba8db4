"""Edit counts, and the error rates computed from them: WER, CER, MER and WIL."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from endow_exp.text.spoken_text import load_blank_pipeline, remove_markers, strip_annotations

type ErrorRateName = Literal["wer", "cer", "mer", "wil"]
type Normalizer = Literal["spoken", "paper"]

_ANNOTATION = re.compile(r"\([^()\d]*\)")


class EditCounts(NamedTuple):
    hits: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    character_errors: int = 0
    characters: int = 0

    @property
    def reference_word_count(self) -> int:
        return self.hits + self.substitutions + self.deletions

    @property
    def error_count(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    def compute_rate(self, name: ErrorRateName = "wer") -> float:
        """An empty reference has a denominator of 1, so that its insertions count."""
        if name == "cer":
            return self.character_errors / max(1, self.characters)
        if name == "wer" or not self.error_count:
            return self.error_count / max(1, self.reference_word_count)
        if name == "mer":
            return self.error_count / (self.hits + self.error_count)
        hypothesis_word_count = self.hits + self.substitutions + self.insertions
        return 1 - self.hits**2 / max(1, self.reference_word_count * hypothesis_word_count)


def sum_edit_counts(counts: Iterable[EditCounts]) -> EditCounts:
    return EditCounts(*map(sum, zip(*counts, strict=True)))


def count_edits(reference: str, hypothesis: str, language: str = "en", normalizer: Normalizer = "spoken") -> EditCounts:
    """Parentheses hold an annotation such as "(laughs)" or a spoken aside. The reading with the fewest errors counts."""
    if normalizer == "paper":
        candidates = _count_paper_edits(reference, hypothesis, language)
    else:
        candidates = _count_spoken_edits(remove_markers(reference), remove_markers(hypothesis), language)
    return min(candidates, key=lambda counts: counts.error_count)


def _count_paper_edits(reference: str, hypothesis: str, language: str) -> list[EditCounts]:
    readings = [(reference, hypothesis)]  # Whisper's normalizer removes text in parentheses
    if "(" in reference:
        readings.append((re.sub(r"[()]", " ", reference), re.sub(r"[()]", " ", hypothesis)))
    return [
        _count_normalized_edits(normalize_like_paper(reference, language), normalize_like_paper(hypothesis, language))
        for reference, hypothesis in readings
    ]


def _count_spoken_edits(reference: str, hypothesis: str, language: str) -> list[EditCounts]:
    from endow_exp.text.normalization import normalize_pair
    from endow_exp.text.normalization.lexer import remove_grapheme_spaces

    readings = dict.fromkeys(
        [
            (reference, hypothesis),
            (_ANNOTATION.sub(" ", reference), hypothesis),
            (reference, _ANNOTATION.sub(" ", hypothesis)),
        ]
    )
    return [
        _count_normalized_edits(*normalize_pair(*reading, language), remove_grapheme_spaces) for reading in readings
    ]


def _count_normalized_edits(reference: str, hypothesis: str, get_characters: Callable[[str], str] = str) -> EditCounts:
    """`get_characters` returns the string on which CER is counted."""
    import jiwer
    from rapidfuzz.distance import Levenshtein

    characters = get_characters(reference)
    if reference == hypothesis:
        return EditCounts(hits=len(reference.split()), characters=len(characters))
    alignment = jiwer.process_words(reference, hypothesis)
    word_counts = alignment.hits, alignment.substitutions, alignment.deletions, alignment.insertions
    return EditCounts(*word_counts, Levenshtein.distance(characters, get_characters(hypothesis)), len(characters))


def wer(
    references: Sequence[str] | str,
    hypotheses: Sequence[str] | str,
    language: str = "en",
    normalizer: Normalizer = "spoken",
) -> float:
    """Return the WER of one conversation, from the reference and the hypothesis of each utterance."""
    if normalizer not in ("spoken", "paper"):
        raise ValueError(f"normalizer is {normalizer!r}; use 'spoken' or 'paper'")
    if isinstance(references, str):
        references = [references]
    if isinstance(hypotheses, str):
        hypotheses = [hypotheses]
    if len(references) != len(hypotheses):
        raise ValueError(
            f"{len(references)} references but {len(hypotheses)} hypotheses; pass one of each per utterance"
        )
    return sum_edit_counts(
        count_edits(strip_annotations(reference), hypothesis, language, normalizer)
        for reference, hypothesis in zip(references, hypotheses, strict=True)
    ).compute_rate()


@lru_cache(maxsize=50_000)
def normalize_like_paper(text: str, language: str = "en") -> str:
    """The paper's normalization: Whisper's normalizer, then spaCy's tokenizer."""
    tokens = load_blank_pipeline(language).tokenizer(_load_whisper_normalizer(language)(text))
    return " ".join(token.text for token in tokens if not token.is_space)


@cache
def _load_whisper_normalizer(language: str) -> Callable[[str], str]:
    from whisper_normalizer.basic import BasicTextNormalizer
    from whisper_normalizer.english import EnglishTextNormalizer

    if language != "en":
        basic_normalizer: Callable[[str], str] = BasicTextNormalizer()
        return basic_normalizer
    english_normalizer = EnglishTextNormalizer(compat="whisper")  # the default mode has rules that Whisper lacks
    return lambda text: re.sub(r"\bokay\b", "ok", english_normalizer(text))
