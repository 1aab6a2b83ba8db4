"""Rev's NLP format: a token on each line, in columns separated by `|`."""

import re
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from endow_exp.core.files import parse_json, read_text
from endow_exp.core.transcript import Segment
from endow_exp.text.surface_tokens import join_words
from endow_exp.transcript_formats.parsing import FormatError, Schema, parse_seconds, report_format_errors
from endow_exp.transcript_formats.turns import group_turns

FORMAT_NAME = "Rev NLP"
_ENTITY_TAG = re.compile(r"(\d+)(?::(\w+))?")


class EntitySpan(NamedTuple):
    """An entity at `segments[segment_index].text[start:end]`, without the punctuation around it."""

    segment_index: int
    start: int
    end: int
    entity_class: str | None
    """None if the file marks the entity in `wer_tags` alone and has no `.wer_tag.json` sidecar."""


class _Token(NamedTuple):
    word: Segment
    prefix: str
    suffix: str
    entity_tags: str


class _Entity(Schema):
    entity_type: str


class _Sidecar(Schema):
    entities: dict[str, _Entity]


def parse_rev_nlp(text: str) -> list[Segment]:
    return group_turns(token.word for token in _parse_tokens(text))


def read_entity_spans(path: Path) -> list[EntitySpan]:
    """The entities of an NLP file, located in the segments that `read_transcript` returns. Spans may nest."""
    with report_format_errors(path, FORMAT_NAME):
        tokens = _parse_tokens(read_text(path))
    classes = {
        entity_id: name for token in tokens for entity_id, name in _ENTITY_TAG.findall(token.entity_tags) if name
    }
    classes |= _read_sidecar_classes(path.with_suffix(".wer_tag.json"))

    spans = []
    for segment_index, (_, group) in enumerate(groupby(tokens, key=lambda token: token.word.speaker)):
        turn = list(group)
        text = join_words(token.word.text for token in turn)
        extents: dict[str, list[int]] = defaultdict(list)
        end = 0
        for token in turn:
            start = text.index(token.word.text, end)
            end = start + len(token.word.text)
            for entity_id, _ in _ENTITY_TAG.findall(token.entity_tags):
                extents[entity_id] += [start + len(token.prefix), end - len(token.suffix)]
        for entity_id, offsets in extents.items():
            spans.append(EntitySpan(segment_index, offsets[0], offsets[-1], classes.get(entity_id)))
    return spans


def _read_sidecar_classes(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    with report_format_errors(path, "entity tag JSON"):
        sidecar = _Sidecar(entities=parse_json(read_text(path), path))
    return {entity_id: entity.entity_type for entity_id, entity in sidecar.entities.items()}


def _parse_tokens(text: str) -> list[_Token]:
    rows = [
        (line_number, [" ".join(cell.split()) for cell in line.split("|")])
        for line_number, line in enumerate(text.splitlines(), start=1)
        if line.replace("|", "").strip()
    ]
    columns = [name.casefold() for name in rows[0][1]] if rows else []
    if "token" not in columns:
        raise FormatError("the first line is not a header such as token|speaker|ts|endTs|punctuation|case|tags")

    tokens = []
    for line_number, cells in rows[1:]:
        if len(cells) != len(columns):
            raise FormatError(f"line {line_number} has {len(cells)} columns; the header has {len(columns)}")
        row = defaultdict(str, zip(columns, cells, strict=True))
        start, end = (parse_seconds(row[name], line_number) if row[name] else None for name in ("ts", "endts"))
        prefix, suffix = row["prepunctuation"], row["punctuation"]
        if written_form := join_words([prefix + _apply_case(row["token"], row["case"]) + suffix]):
            word = Segment(row["speaker"], written_form, start, end)
            tokens.append(_Token(word, prefix, suffix, f"{row['tags']} {row['wer_tags']}"))
    return tokens


def _apply_case(token: str, case: str) -> str:
    """UC is capitalized and CA is all capitals. A token that already has capitals is kept."""
    if token.islower() and case.upper() == "UC":
        return token.capitalize()
    if token.islower() and case.upper() == "CA":
        return token.upper()
    return token
