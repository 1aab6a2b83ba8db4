"""Error spans between a reference and a hypothesis utterance, each of which can be repaired by itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from endow_exp.attribution.word_alignment import Link, align_words, merge_links
from endow_exp.attribution.words import Word, find_words, get_separator
from endow_exp.core.transcript import Entity


class TextEdit(NamedTuple):
    """Replaces `hypothesis[start:end]` with `replacement`."""

    start: int
    end: int
    replacement: str


@dataclass(frozen=True, slots=True)
class ErrorSpan:
    term: str
    """As the reference spells it. Empty for an insertion."""
    term_key: str
    """`normalize_term(term)`."""
    misrecognition: str
    """As the hypothesis spells it. Empty for a deletion."""
    entity_class: str
    reference_start: int
    edit: TextEdit


def find_error_spans(reference: str, hypothesis: str, entities: Sequence[Entity] = ()) -> tuple[ErrorSpan, ...]:
    """The word errors of `hypothesis`, in order. An error inside one of `entities` spans the whole entity.

    Case and punctuation are not errors, so a fully repaired hypothesis can still differ from the reference.
    """
    if reference == hypothesis:
        return ()
    pair = _TextPair(reference, hypothesis, find_words(reference), find_words(hypothesis))
    reference_keys = [word.key for word in pair.reference_words]
    hypothesis_keys = [word.key for word in pair.hypothesis_words]
    spans: list[ErrorSpan] = []
    for link, entity in _merge_entities(align_words(reference_keys, hypothesis_keys), pair.reference_words, entities):
        keys = [reference_keys[index] for index in link.reference]
        if keys == [hypothesis_keys[index] for index in link.hypothesis]:
            continue
        reference_start, reference_end = _get_offsets(pair.reference_words, link.reference)
        start, end = _get_offsets(pair.hypothesis_words, link.hypothesis)
        term = reference[reference_start:reference_end]
        if not link.reference:
            edit = pair.repair_insertion(link)
        elif not link.hypothesis:
            edit = pair.repair_deletion(link, term, spans[-1].edit.end if spans else 0)
        else:
            edit = TextEdit(start, end, term)
        entity_class = entity.entity_class if entity else ""
        spans.append(ErrorSpan(term, " ".join(keys), hypothesis[start:end], entity_class, reference_start, edit))
    return tuple(spans)


def apply_repairs(hypothesis: str, spans: Iterable[ErrorSpan]) -> str:
    """`hypothesis` with any subset of its error spans repaired. `spans` are in the order of `find_error_spans`."""
    parts, position = [], 0
    for span in spans:
        parts += [hypothesis[position : span.edit.start], span.edit.replacement]
        position = span.edit.end
    if not parts:
        return hypothesis
    return "".join([*parts, hypothesis[position:]]).strip()


class _TextPair(NamedTuple):
    reference: str
    hypothesis: str
    reference_words: list[Word]
    hypothesis_words: list[Word]

    def repair_insertion(self, link: Link) -> TextEdit:
        """Removes the words and the separator on one side, keeping punctuation that follows the previous word."""
        words = self.hypothesis_words
        start, end = _get_offsets(words, link.hypothesis)
        has_next_word = link.hypothesis.stop < len(words)
        next_start = words[link.hypothesis.stop].start if has_next_word else len(self.hypothesis)
        if link.hypothesis.start == 0:
            return TextEdit(start, next_start, "")
        previous_end = words[link.hypothesis.start - 1].end
        if has_next_word and self.hypothesis[previous_end:start].strip():
            return TextEdit(start, next_start, "")
        return TextEdit(previous_end, end, "")

    def repair_deletion(self, link: Link, term: str, min_position: int) -> TextEdit:
        """Inserts `term` after the previous word, or before the next one if `term` opens a clause."""
        words, index = self.hypothesis_words, link.hypothesis.start
        first_word = self.reference_words[link.reference.start]
        separator = get_separator(first_word)
        next_start = words[index].start if index < len(words) else 0
        if index > 0:
            previous_end = words[index - 1].end
            gap_start = self.reference_words[link.reference.start - 1].end
            opens_clause = bool(self.reference[gap_start : first_word.start].strip())
            if index == len(words) or (not opens_clause and previous_end >= min_position):
                return TextEdit(previous_end, previous_end, separator + term)
        return TextEdit(next_start, next_start, term + separator)


def _get_offsets(words: Sequence[Word], indices: range) -> tuple[int, int]:
    if indices:
        return words[indices.start].start, words[indices.stop - 1].end
    position = words[indices.start - 1].end if indices.start else 0
    return position, position


def _merge_entities(
    links: Sequence[Link], words: Sequence[Word], entities: Sequence[Entity]
) -> list[tuple[Link, Entity | None]]:
    """Merges the links of each entity, with the insertions between them."""
    entity_at = {position: entity for entity in entities for position in range(entity.start, entity.end)}
    merged: list[tuple[Link, Entity | None]] = []
    last_entity, first_link_index = None, 0
    for link in links:
        word_entities = [
            entity_at.get(words[index].start) or entity_at.get(words[index].end - 1) for index in link.reference
        ]
        entity = next(filter(None, word_entities), None)
        if entity and entity == last_entity:
            merged[first_link_index:] = [(merge_links(merged[first_link_index][0], link), entity)]
            continue
        if link.reference:
            last_entity, first_link_index = entity, len(merged)
        merged.append((link, entity))
    return merged
