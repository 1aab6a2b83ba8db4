"""The transcripts in a directory, by conversation id."""

from pathlib import Path
from typing import NamedTuple

from endow_exp.core.audio import AUDIO_SUFFIXES
from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.reader import TRANSCRIPT_SUFFIXES, Role, read_conversations

_SIDECAR_SUFFIXES = (
    *AUDIO_SUFFIXES,
    *(".wer_tag.json", ".norm.json", ".rttm", ".uem", ".csv", ".tsv", ".xlsx", ".parquet"),
    *(".md", ".yaml", ".yml", ".log", ".ini", ".db", ".bak", "~"),
)
_DOCUMENTATION_STEMS = ("readme", "license", "licence")


class TranscriptFile(NamedTuple):
    """One conversation, and the file that holds it."""

    path: Path
    segments: list[Segment]


def read_transcript_directory(path: Path, role: Role = "reference") -> dict[str, list[Segment]]:
    """The segments of each conversation of `read_transcript_files`."""
    return {name: transcript.segments for name, transcript in read_transcript_files(path, role).items()}


def read_transcript_files(path: Path, role: Role) -> dict[str, TranscriptFile]:
    """The conversations in the directory `path`, or in the single file `path`, sorted by id.

    In a directory, the id of a file with one conversation is its stem. Otherwise the ids within the file are used.
    Hidden files, subdirectories, audio and sidecars are ignored. `role` is as for `read_transcript`.
    """
    if not path.exists():
        raise EndowError(f"there is no directory or file {path}; correct the path")
    transcripts: dict[str, TranscriptFile] = {}
    for file in _list_transcript_files(path) if path.is_dir() else [path]:
        conversations = read_conversations(file, role)
        uses_stem = path.is_dir() and len(conversations) == 1
        for stated_id, segments in conversations.items():
            conversation_id = _get_stem(file) if uses_stem or not stated_id else stated_id
            if conversation_id in transcripts:
                raise EndowError(
                    f"{transcripts[conversation_id].path} and {file} both hold conversation {conversation_id!r}; "
                    "keep one of them in the directory"
                )
            transcripts[conversation_id] = TranscriptFile(file, segments)
    return dict(sorted(transcripts.items()))


def _list_transcript_files(directory: Path) -> list[Path]:
    """Includes files of unknown formats, which fail when read, unless they share the stem of a transcript."""
    files = [file for file in sorted(directory.iterdir()) if not file.is_dir() and not _is_ignored(file)]
    if not files:
        raise EndowError(
            f"{directory} has no transcript file ({', '.join(TRANSCRIPT_SUFFIXES)}); give the directory that holds them"
        )
    transcripts = {file for file in files if file.suffix.lower() in TRANSCRIPT_SUFFIXES}
    stems = {_get_stem(file) for file in transcripts}
    return [file for file in files if file in transcripts or _get_stem(file) not in stems]


def _is_ignored(file: Path) -> bool:
    name = file.name.lower()
    return name.startswith((".", "~$")) or name.endswith(_SIDECAR_SUFFIXES) or file.stem.lower() in _DOCUMENTATION_STEMS


def _get_stem(file: Path) -> str:
    """`call.json`, `call.seglst.json` and `call.wav.json` all give `call`."""
    stem = Path(file.stem)
    return stem.stem if stem.suffix.lower() in (".seglst", *AUDIO_SUFFIXES) else file.stem
