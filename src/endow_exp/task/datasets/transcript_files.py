"""Reads reference conversations from transcript files."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from endow_exp.core.audio import index_audio_files
from endow_exp.core.dataset import Conversation, Recording, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.core.name_lists import format_names
from endow_exp.core.transcript import Entity, Segment
from endow_exp.task.base import MAX_UTTERANCE_CHARACTERS
from endow_exp.text.spoken_text import remove_markers, strip_annotations
from endow_exp.transcript_formats import read_entity_spans
from endow_exp.transcript_formats.directory import TranscriptFile, read_transcript_files

UNCLASSIFIED = "UNCLASSIFIED"
_TRANSCRIPT_ONLY_SUFFIXES = (".srt", ".vtt", ".ctm", ".stm", ".nlp", ".seglst", ".seglst.json")
"""A single .txt or .json file is a table."""
_PART_CHARACTERS = 10_000


def is_transcript_path(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith(_TRANSCRIPT_ONLY_SUFFIXES)


def read_reference_conversations(path: Path) -> list[Conversation]:
    """Return the conversations without instances. An audio file beside a transcript, with its id, is its recording."""
    transcripts = read_transcript_files(path, "reference")
    if empty_names := [transcript.path.name for transcript in transcripts.values() if not transcript.segments]:
        raise EndowError(f"{path}: the reference is empty in {format_names(empty_names)}; fill it in, or remove it")
    audio_files = index_audio_files(path if path.is_dir() else path.parent)
    conversations = []
    for conversation_id, transcript in transcripts.items():
        recording = Recording(audio_files[conversation_id], None, None) if conversation_id in audio_files else None
        utterances = tuple(
            Utterance(
                index,
                segment.speaker,
                segment.text,
                recording,
                origin=str(transcript.path),
                start=segment.start,
                end=segment.end,
                entities=entities,
            )
            for index, (segment, entities) in enumerate(_generate_turns(transcript))
        )
        conversations.append(Conversation(conversation_id, utterances, ()))
    return conversations


def _generate_turns(transcript: TranscriptFile) -> Iterator[tuple[Segment, tuple[Entity, ...]]]:
    entities_by_segment = _read_entities(transcript)
    for index, segment in enumerate(transcript.segments):
        entities = tuple(entities_by_segment[index])
        if len(segment.text) <= MAX_UTTERANCE_CHARACTERS:
            yield segment._replace(text=strip_annotations(segment.text)), entities
        else:
            yield from _split_turn(segment, entities)


def _read_entities(transcript: TranscriptFile) -> defaultdict[int, list[Entity]]:
    entities: defaultdict[int, list[Entity]] = defaultdict(list)
    if transcript.path.suffix.lower() != ".nlp":
        return entities
    has_markers = [remove_markers(segment.text) != segment.text for segment in transcript.segments]
    for segment_index, start, end, entity_class in read_entity_spans(transcript.path):
        if has_markers[segment_index]:
            text = transcript.segments[segment_index].text
            start, end = len(remove_markers(text[: start + 1])) - 1, len(remove_markers(text[:end]))
        if start < end:
            entities[segment_index].append(Entity(start, end, entity_class or UNCLASSIFIED))
    return entities


def _split_turn(segment: Segment, entities: tuple[Entity, ...]) -> Iterator[tuple[Segment, tuple[Entity, ...]]]:
    """Split a turn that is over the length limit, such as a whole call on one line."""
    text = remove_markers(segment.text)
    end = 0
    for part in textwrap.wrap(text, _PART_CHARACTERS, break_on_hyphens=False):
        start = text.index(part, end)
        end = start + len(part)
        part_entities = tuple(
            entity._replace(start=entity.start - start, end=min(entity.end, end) - start)
            for entity in entities
            if start <= entity.start < end
        )
        yield Segment(segment.speaker, part), part_entities
