"""Part-of-speech and named-entity tags from a spaCy pipeline, reduced to word types."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest, compute_file_digest
from endow_exp.core.transcript import Entity
from endow_exp.text.spacy_models import resolve_pipeline_directory
from endow_exp.text.spoken_text import normalize_whitespace

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

logger = logging.getLogger(__name__)


class WordType(IntFlag):
    nouns = 1
    verbs = 2
    adjs = 4
    advs = 8
    noncontent = 16
    ents = 32
    content = nouns | verbs | adjs | advs


_MAX_BATCH_WORDS = 2000
_PENN_TAG_PREFIXES = {"NN": WordType.nouns, "VB": WordType.verbs, "JJ": WordType.adjs, "RB": WordType.advs}
_UNIVERSAL_TAGS = {
    "NOUN": WordType.nouns,
    "PROPN": WordType.nouns,
    "VERB": WordType.verbs,
    "AUX": WordType.verbs,
    "ADJ": WordType.adjs,
    "ADV": WordType.advs,
}


def parse_word_type(name: str) -> int:
    if name not in WordType.__members__:
        raise EndowError(f"unknown word type {name}; use one of {', '.join(WordType.__members__)}")
    return int(WordType[name])


def load_stop_words(language: str) -> list[str]:
    """Return spaCy's stop words, or none for a language that it does not know."""
    from spacy.util import get_lang_class

    try:
        return sorted(get_lang_class(language).Defaults.stop_words)
    except ImportError:
        return []


class TaggedText(NamedTuple):
    tokens: list[str]
    """Each includes its trailing space, if it has one."""
    types: list[int]
    """The `WordType` flags of each token."""


@dataclass
class Tagger(Component):
    component_id = "Tagger"

    name: str = "en_core_web_sm"
    """The directory or package name of a spaCy pipeline. A missing package is downloaded from conda-forge."""

    cache_excluded_fields: ClassVar = ("name",)
    result_libraries: ClassVar = ("spacy",)

    def provenance(self) -> dict[str, Any]:
        weight_paths = sorted(path for path in self.pipeline_directory.rglob("model") if path.is_file())
        weight_digests = [compute_file_digest(path) for path in weight_paths]
        return {"revision": compute_digest(self._metadata["name"], self._metadata["version"], weight_digests)}

    def get_supported_languages(self) -> set[str]:
        return {self._metadata["lang"]}

    def tag(self, texts: Sequence[str]) -> list[TaggedText]:
        return [
            TaggedText([token.text_with_ws for token in document], [self._get_word_types(token) for token in document])
            for document in self._annotate_texts([normalize_whitespace(text) for text in texts])
        ]

    def find_entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        return [
            [Entity(span.start_char, span.end_char, span.label_) for span in document.ents]
            for document in self._annotate_texts(texts)
        ]

    @cached_property
    def pipeline_directory(self) -> Path:
        return resolve_pipeline_directory(self.name)

    def _annotate_texts(self, texts: Sequence[str]) -> list[Doc]:
        from spacy.training import minibatch_by_words

        documents = [self._pipeline.make_doc(text) for text in texts]
        # The limit is in words, because a batch of long utterances takes hundreds of MB. `pipe` tags in place.
        for batch in minibatch_by_words(documents, _MAX_BATCH_WORDS):
            list(self._pipeline.pipe(batch, batch_size=len(batch)))
        return documents

    def _get_word_types(self, token: Token) -> int:
        if self._metadata["lang"] == "en":  # only English pipelines have Penn Treebank tags
            word_types = _PENN_TAG_PREFIXES.get(token.tag_[:2], WordType.noncontent)
        else:
            word_types = _UNIVERSAL_TAGS.get(token.pos_, WordType.noncontent)
        if token.ent_type:
            word_types |= WordType.ents
        return int(word_types)

    @cached_property
    def _pipeline(self) -> Language:
        import spacy
        from thinc.api import use_ops

        logger.debug("Loading the spaCy pipeline from %s", self.pipeline_directory)
        # NumPy's BLAS is optimized for more CPUs than spaCy's BLIS, and gives the same tags.
        with use_ops("numpy", use_blis=False):
            # The parser is required, because entities do not cross its sentence boundaries.
            return spacy.load(self.pipeline_directory, exclude=["lemmatizer", "senter"])

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return dict(json.loads((self.pipeline_directory / "meta.json").read_bytes()))
