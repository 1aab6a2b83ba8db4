"""Word diffs of two transcripts, trimmed around their edits."""

from rapidfuzz.distance import Levenshtein

from endow_exp.text.segmentation import split_words

type DiffSegment = str | tuple[str, str]
"""Unchanged text, or a pair of deleted and inserted text."""

_CONTEXT_WORD_COUNT = 25
_ELLIPSIS = "…"


def diff_words(source: str, target: str) -> list[DiffSegment]:
    """Align two texts by word, ignoring case and punctuation. Adjacent edits are merged."""
    source_words, source_keys = _tokenize_text(source)
    target_words, target_keys = _tokenize_text(target)
    segments: list[DiffSegment] = []
    for opcode in Levenshtein.opcodes(source_keys, target_keys):
        deleted = " ".join(source_words[opcode.src_start : opcode.src_end])
        inserted = " ".join(target_words[opcode.dest_start : opcode.dest_end])
        if opcode.tag == "equal":
            segments.append(inserted)
        elif segments and isinstance(segments[-1], tuple):
            previous_deleted, previous_inserted = segments[-1]
            segments[-1] = f"{previous_deleted} {deleted}".strip(), f"{previous_inserted} {inserted}".strip()
        else:
            segments.append((deleted, inserted))
    return segments


def _tokenize_text(text: str) -> tuple[list[str], list[str]]:
    """Return the words as written, and the key by which each is compared."""
    words, keys = [], []
    for word in text.split():
        if key := " ".join(split_words(word)):
            words.append(word)
            keys.append(key)
    return words, keys


def trim_diff(segments: list[DiffSegment]) -> list[DiffSegment]:
    """Elide the middle of each long run of words. Every edit remains, with the words on both sides of it."""
    return [
        _elide_middle(segment) if isinstance(segment, str) else (_elide_middle(segment[0]), _elide_middle(segment[1]))
        for segment in segments
    ]


def _elide_middle(text: str) -> str:
    words = text.split()
    if len(words) <= 2 * _CONTEXT_WORD_COUNT + 1:
        return text
    return " ".join([*words[:_CONTEXT_WORD_COUNT], _ELLIPSIS, *words[-_CONTEXT_WORD_COUNT:]])
