"""Speaker labels written before the text, as in `Agent: hello` and `[SPEAKER_00]: hello`."""

from collections import Counter
from collections.abc import Sequence

import regex

MAX_LABEL_WORDS = 5
_PREFIX = regex.compile(
    r"""\[(?P<label>speaker[ _]?\w{1,10})\]:?\s*
    | \[(?P<label>[^\[\]]{1,60})\]:\s*
    | (?:-\ |>>\ ?)?(?P<label>\w[\w .,'’()/&\#@-]{0,60}?)
      (?:\ [(\[][\d:.]{4,12}[)\]])?  # a timestamp after the name
      \s?(?::(?=\s|$|\p{L})|：)\s*""",
    regex.VERBOSE | regex.IGNORECASE,
)


def split_speaker_prefixes(lines: Sequence[str]) -> list[tuple[str | None, str]]:
    """The label, or None, and the remaining text of each line.

    A colon also occurs in running text, so prefixes count only if the file as a whole uses them: on most lines, on
    the first line and another, or with a label that recurs among the first lines. Labels that differ only in
    case are one speaker, under the most frequent spelling.
    """
    matches = [_PREFIX.match(line) for line in lines]
    counts = Counter(match["label"].strip() for match in matches if match)
    labels = {label for label, count in counts.items() if _is_label(label, count)}
    prefixes = [match if match and match["label"].strip() in labels else None for match in matches]

    prefix_count = sum(counts[label] for label in labels)
    starts_with_prefix = prefix_count > 1 and prefixes[0] is not None
    follows_title = any(prefix and counts[prefix["label"].strip()] > 1 for prefix in prefixes[:5])
    if not (prefix_count > len(lines) / 2 or starts_with_prefix or follows_title):
        return [(None, line) for line in lines]
    spellings = {label.casefold(): label for label, _ in reversed(counts.most_common()) if label in labels}
    return [
        (spellings[prefix["label"].strip().casefold()], line[prefix.end() :]) if prefix else (None, line)
        for prefix, line in zip(prefixes, lines, strict=True)
    ]


def _is_label(text: str, occurrence_count: int) -> bool:
    """A label that occurs once must look like a name: one word, a numbered speaker, or capitalized at both ends."""
    words = text.split()
    if not words or len(words) > MAX_LABEL_WORDS:
        return False
    is_capitalized = not words[0][0].islower() and not words[-1][0].islower()
    return occurrence_count > 1 or len(words) == 1 or is_capitalized or words[0].casefold() == "speaker"
