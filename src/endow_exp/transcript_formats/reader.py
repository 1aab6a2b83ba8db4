"""Selection of a file's parser: by suffix, and for JSON by structure."""

import re
from pathlib import Path
from typing import Any, Literal

from endow_exp.core.errors import EndowError
from endow_exp.core.files import parse_json, read_text
from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats import (
    amazon,
    assemblyai,
    ctm,
    deepgram,
    google,
    harper_valley,
    plain_text,
    rev_nlp,
    seglst,
    stm,
    subtitles,
    whisper,
)
from endow_exp.transcript_formats.parsing import report_format_errors

type Role = Literal["reference", "hypothesis"]

_SINGLE_CONVERSATION_FORMATS = {
    ".txt": ("plain text", plain_text.parse_plain_text),
    ".srt": ("SRT", subtitles.parse_srt),
    ".vtt": ("WebVTT", subtitles.parse_webvtt),
    ".nlp": (rev_nlp.FORMAT_NAME, rev_nlp.parse_rev_nlp),
}
_MULTI_CONVERSATION_FORMATS = {".ctm": ("CTM", ctm.parse_ctm), ".stm": ("STM", stm.parse_stm)}
_VENDOR_FORMATS = (
    ("Deepgram", deepgram.is_deepgram, deepgram.parse_deepgram),
    ("Amazon Transcribe", amazon.is_amazon, amazon.parse_amazon),
    ("Google Speech-to-Text", google.is_google, google.parse_google),
    ("AssemblyAI", assemblyai.is_assemblyai, assemblyai.parse_assemblyai),
    ("Whisper", whisper.is_whisper, whisper.parse_whisper),
)
_SIGNATURES = {
    ".vtt": re.compile(r"\s*WEBVTT\s"),
    ".srt": re.compile(r"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->"),
    ".json": re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'),
    ".nlp": re.compile(r"\s*token\|speaker\|"),
}
"""The start of each format whose markup would be scored as words if it were read as plain text."""
TRANSCRIPT_SUFFIXES = (*_SINGLE_CONVERSATION_FORMATS, *_MULTI_CONVERSATION_FORMATS, ".json", ".seglst")


def read_transcript(path: Path, role: Role = "reference") -> list[Segment]:
    """The segments of a file that holds one conversation. Segments with no text are omitted.

    Args:
        path: A file with one of `TRANSCRIPT_SUFFIXES`.
        role: The text to read from a file that holds both a human and a machine transcript.
    """
    conversations = read_conversations(path, role)
    if len(conversations) > 1:
        first, second, *_ = conversations
        raise EndowError(
            f"{path} holds {len(conversations)} conversations, such as {first!r} and {second!r}; give a file with one"
        )
    return next(iter(conversations.values()))


def read_conversations(path: Path, role: Role) -> dict[str, list[Segment]]:
    """At least one conversation, by the id that the file gives it; the id is empty if the format has none."""
    conversations = _parse_file(path, role) or {"": []}
    return {
        conversation_id: [item._replace(text=" ".join(item.text.split())) for item in segments if item.text.strip()]
        for conversation_id, segments in conversations.items()
    }


def _parse_file(path: Path, role: Role) -> dict[str, list[Segment]]:
    suffix = path.suffix.lower()
    if suffix not in TRANSCRIPT_SUFFIXES:
        raise EndowError(f"{path} is in an unknown transcript format; use one of {', '.join(TRANSCRIPT_SUFFIXES)}")
    text = read_text(path)
    if "\0" in text:
        raise EndowError(f"{path} holds binary data; save the transcript as UTF-8 text")
    if suffix == ".txt":
        suffix = next((name for name, signature in _SIGNATURES.items() if signature.match(text)), suffix)
    if suffix in _SINGLE_CONVERSATION_FORMATS:
        format_name, parse_segments = _SINGLE_CONVERSATION_FORMATS[suffix]
        with report_format_errors(path, format_name):
            return {"": parse_segments(text)}
    if suffix in _MULTI_CONVERSATION_FORMATS:
        format_name, parse_conversations = _MULTI_CONVERSATION_FORMATS[suffix]
        with report_format_errors(path, format_name):
            return parse_conversations(text)
    return _parse_document(parse_json(text, path), path, role)


def _parse_document(document: Any, path: Path, role: Role) -> dict[str, list[Segment]]:
    if harper_valley.is_harper_valley(document):
        with report_format_errors(path, "Harper Valley JSON"):
            return {"": harper_valley.parse_harper_valley(document, use_machine_text=role == "hypothesis")}
    if seglst.is_seglst(document):
        with report_format_errors(path, "SegLST"):
            return seglst.parse_seglst(document)
    for vendor, is_format, parse_segments in _VENDOR_FORMATS:
        if isinstance(document, dict) and is_format(document):
            with report_format_errors(path, f"{vendor} JSON"):
                return {"": parse_segments(document)}
    vendors = ", ".join(vendor for vendor, _, _ in _VENDOR_FORMATS)
    raise EndowError(
        f"{path} is JSON in an unknown transcript format; use SegLST, or the unchanged output of {vendors}"
    )
