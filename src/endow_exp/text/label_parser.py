"""Finds the one label that a reply asserts. A reply that asserts none, or several, is unparsed."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from endow_exp.core.generation import Answer, Completion
from endow_exp.text.reasoning import strip_reasoning
from endow_exp.text.reply_parser import build_answer, extract_lines, select_answer_line, strip_formatting

_CLAUSE_BOUNDARY = re.compile(r"[,;.:!?\n()—–。、]|\b(?:(?<!anything )but|so|because)\b|而是", re.IGNORECASE)
_NEGATION_BEFORE = re.compile(
    r"\b(?:not|no|non|never|neither|nor|none|nothing|cannot|without|except|unlike|hardly|unable|unclear|unsure"
    r"|unlikely|whether|than|instead of|unrelated|rules? out|nicht|kein\w*|pas|nie|niet|não|geen|не|нет"
    r"|anything but|doubt\w*|far from|free (?:of|from)|lack(?:s|ing)?|absence of|devoid of)\b|n't\b"
    r"|[不没沒无無]|非(?!常)",
    re.IGNORECASE,
)
_NEGATION_AFTER = re.compile(
    r"[\"'”]?\s*(?:\?|[:=]\s*(?:no|false)\b|(?:is|was|does|would|can)(?: ?not|n't)\b"
    r"|(?:is|would be|seems) (?:wrong|incorrect|unlikely|ruled out)\b|free\b"
    r"|[不没沒吗嗎]|(?:では|じゃ)(?:な|あり))",
    re.IGNORECASE,
)
_CORRECTION = re.compile(r"\b(?:wait|actually|correction|on second thought)\b", re.IGNORECASE)
_EXPLANATION = re.compile(r"[.:,;] | [-–—(]| (?:because|since)\b")
_FUNCTION_WORDS = ("a", "i", "no", "none", "other")
_MODIFIES_NEXT_WORD = re.compile(r"'\w| +(?!(?:is|or|and|because|since|fits|seems)\b)\w")
_PARENTHETICAL = re.compile(r"(?:(?<=not)|(?<=n't)), [^,]+,")
_LIST_CONTINUATION = re.compile(r"(?:, [^,.;]+)*?,? n?or\b")
_UNSPACED_LETTER = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_CONTEXT_LENGTH = 200


def is_negated(text: str, start: int, end: int) -> bool:
    """Whether its clause denies or questions the mention at `text[start:end]`."""
    context = _PARENTHETICAL.sub("", text[max(0, start - _CONTEXT_LENGTH) : start])
    if _LIST_CONTINUATION.match(text, end, end + _CONTEXT_LENGTH):
        context = context.replace(",", "")  # in "not x, y or z" the negation covers the whole list
    clause = _CLAUSE_BOUNDARY.split(context)[-1]
    return bool(_NEGATION_BEFORE.search(clause) or _NEGATION_AFTER.match(text, end))


@dataclass
class LabelParser:
    names: dict[str, str]
    """The name that the prompt shows for each label."""

    def parse(self, completion: Completion) -> Answer:
        """An unparsed answer keeps the completion's text, for diagnosis."""
        answer = build_answer(completion, self._find_label(completion))
        return answer._replace(text=completion.text) if answer.status == "unparsed" else answer

    def _find_label(self, completion: Completion) -> str | None:
        is_truncated = completion.status == "truncated"
        # A label may itself look like markdown or a field name.
        if not is_truncated and (label := self._exact_labels.get(strip_reasoning(completion.text))):
            return label
        lines = extract_lines(completion.text)
        line = select_answer_line(lines)
        if line is None:
            return None
        if is_truncated and line.is_last:
            return self._match_truncated_text(line.text)
        text = "\n".join(lines)
        if (label := self._match_whole_text(line.text)) and not _CORRECTION.search(text):
            return label if set(map(self._match_whole_text, lines)) <= {label, None} else None
        if is_truncated:
            return self._match_truncated_text(line.text)
        labels = self._find_asserted_labels(line.text if line.text not in lines else text)
        return labels.pop() if len(labels) == 1 else None

    def _match_whole_text(self, text: str) -> str | None:
        text = strip_formatting(text)
        trimmed = strip_formatting(text.rstrip(".!。").strip("()[]"))
        for candidate in (text, trimmed):
            if label := self._exact_labels.get(candidate):
                return label
        labels = self._labels_by_key.get(_build_key(trimmed), set())
        return next(iter(labels)) if len(labels) == 1 else None

    def _match_truncated_text(self, text: str) -> str | None:
        """Accept only a leading label: a later one may belong to unfinished reasoning."""
        head, *explanation = _EXPLANATION.split(text, maxsplit=1)
        label = self._match_whole_text(head)
        if label is None:
            return None
        if explanation:
            return label if self._find_asserted_labels(text) == {label} else None
        key = _build_key(head)
        is_prefix = any(other != key and other.startswith(key) for other in self._labels_by_key)
        return None if is_prefix else label

    def _find_asserted_labels(self, text: str) -> set[str]:
        text = _normalize_separators(text)
        mentions = [match for match in self._name_pattern.finditer(text) if self._is_mention(match)]
        # A negation inside a name ("card not working") does not apply to the next mention.
        masked = self._name_pattern.sub(lambda match: "x" * len(match[0]) if " " in match[0] else match[0], text)
        asserted: set[str] = set()
        for match in mentions:
            if not is_negated(masked, *match.span()):
                asserted |= self._labels_by_key.get(_build_key(match[0]), set())
        return asserted

    def _is_mention(self, match: re.Match[str]) -> bool:
        """Distinguish a label from a function word with the same spelling, such as the article "a"."""
        if match[0].casefold() not in _FUNCTION_WORDS or not _MODIFIES_NEXT_WORD.match(match.string, match.end()):
            return True
        preceding = match.string[max(0, match.start() - 2) : match.start()]
        return match[0] == "A" and re.fullmatch(r"[\w,] ", preceding) is not None

    @cached_property
    def _exact_labels(self) -> dict[str, str]:
        return {label: label for label in self.names} | {name: label for label, name in self.names.items()}

    @cached_property
    def _labels_by_key(self) -> dict[str, set[str]]:
        labels = defaultdict(set)
        for label, name in self.names.items():
            labels[_build_key(name)].add(label)
        return dict(labels)

    @cached_property
    def _name_pattern(self) -> re.Pattern[str]:
        """Longest name first, so that a name inside a longer one is not a second mention."""
        names = sorted({_normalize_separators(name) for name in self.names.values()}, key=len, reverse=True)
        return re.compile("|".join(map(_build_mention_pattern, names)), re.IGNORECASE)


def _build_mention_pattern(name: str) -> str:
    """A name must be a whole word, except in Chinese and Japanese, which have no spaces between words."""
    if _UNSPACED_LETTER.search(name):
        return re.escape(name)
    return rf"(?<![\w-])(?<!\w['.]){re.escape(name)}(?!\w|\.\w)"


def _normalize_separators(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\\_", "_")
    return re.sub(r"(?<=\w)[_/-]+(?=\w)|[ \t]+", " ", text)


def _build_key(text: str) -> str:
    return _normalize_separators(text).casefold()
