"""Readers for transcripts in the formats that recognizers and corpora use."""

from endow_exp.transcript_formats.directory import read_transcript_directory
from endow_exp.transcript_formats.reader import Role, read_transcript
from endow_exp.transcript_formats.rev_nlp import EntitySpan, read_entity_spans

__all__ = ["EntitySpan", "Role", "read_entity_spans", "read_transcript", "read_transcript_directory"]
