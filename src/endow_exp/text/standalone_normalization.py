"""WER's normalization of one text without a text to compare it with, as alignment needs it."""

from endow_exp.text.error_rates import normalize_like_paper
from endow_exp.text.normalization import normalize_pair
from endow_exp.text.spoken_text import remove_markers


def normalize_text(text: str, language: str = "en", normalizer: str = "spoken") -> str:
    """Space-separated words. A form with several readings takes its default one."""
    if normalizer == "paper":
        return normalize_like_paper(text, language)
    return normalize_pair(remove_markers(text), "", language)[0]
