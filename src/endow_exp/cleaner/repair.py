"""The paper's repair of one utterance, for notebooks."""

from functools import cache

from endow_exp.cleaner.oracle import WordTypeCleaner
from endow_exp.text.alignment import align_tokens, apply_repairs
from endow_exp.text.spoken_text import strip_annotations
from endow_exp.text.tagging import Tagger

_load_tagger = cache(Tagger)


def repair(reference: str, hypothesis: str, word_type: str, spacy_model: str = "en_core_web_sm") -> str:
    """Return `hypothesis` with its errors of one `word_type` corrected, such as "nouns" or "ents"."""
    cleaner = WordTypeCleaner(word_type)
    cleaner.check()
    reference_tags, hypothesis_tags = _load_tagger(spacy_model).tag([strip_annotations(reference), hypothesis])
    edits = align_tokens(reference_tags, hypothesis_tags)
    (repairs,) = cleaner.choose([edits], level="")
    return apply_repairs(reference_tags, hypothesis_tags, edits, repairs) if repairs else hypothesis
