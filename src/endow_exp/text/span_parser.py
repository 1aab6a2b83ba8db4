"""Short answers and abstentions in replies to questions."""

import re
from collections.abc import Sequence

from endow_exp.core.dataset import UNANSWERABLE
from endow_exp.core.generation import Answer, Completion
from endow_exp.text.reply_parser import build_answer, extract_lines, select_answer_line, strip_formatting

_SOURCE = (
    r"(?:(?:the|this|that) )?(?:(?:given|provided|above) )?(?:part of the )?"
    r"(?:conversation|transcript|text|context|dialog(?:ue)?|passage|excerpt|call|meeting|information|part|speakers)"
    r"(?: (?:given|provided|above))?"
)
_IN_SOURCE = rf"(?:anywhere )?(?:in|from|within|by|based on|with) {_SOURCE}"
_ADVERB = r"(?:(?:explicitly|clearly|directly|actually|specifically) )?"
_STATED = r"(?:mentioned|stated|specified|indicated)"
_PROVIDED = rf"(?:{_STATED}|provided|given|discussed|addressed|found|included|said|known|clear|answered)"
_INFORMATION = r"(?:answer|information|info|mention|indication|details?|reference)"
_PARTICIPANT = r"(?:they|the (?:caller|customer|agent|speaker|user)s?)"
_PREFACE = re.compile(
    rf"(?:(?:(?:i am )?sorry(?: but)?|i am afraid|unfortunately|(?:based on|according to|from) {_SOURCE}) )+"
)
_ABSTENTION = re.compile(
    "|".join(
        (
            r".*\b(?:unanswerable|not answerable)\b.*",
            rf"(?:(?:it|this|that|the answer) is )?(?:n a|not applicable|unknown|unclear|unspecified|not sure)"
            rf"(?: {_IN_SOURCE})?",
            rf"(?:(?:it|this|that|the answer|(?:the|this|that) information) (?:is|was) )?(?:not|never) {_ADVERB}"
            rf"{_PROVIDED}(?: (?:who|what|when|where|why|how|which|whether|if) .*)?",
            rf".*\b(?:is|was|are|were) (?:not|never) {_ADVERB}{_STATED}",
            rf"(?:.* )?(?:not|no .+|none) {_ADVERB}(?:{_PROVIDED}|available|covered) {_IN_SOURCE}",
            r"(?:(?:it|that|the answer) is )?not in the (?:conversation|transcript|text|context)",
            rf"(?:no .+|none|nothing)(?: (?:is|was|are|were))? {_STATED}",
            rf"(?:{_SOURCE}|it) (?:(?:do|does|did) not|never) {_ADVERB}"
            r"(?:say|said|mention|state|specif|indicate|tell|reveal)\w*(?: .*)?",
            rf"{_SOURCE} (?:(?:does|did) not {_ADVERB}(?:provide|contain|give|include|discuss|address|answer)"
            rf"|(?:has|contains|gives|provides|makes) no {_INFORMATION})(?: .*)?",
            r"(?:does not|did not) (?:say|specify|mention)",
            rf"(?:there (?:is|was|are) )?(?:no|not enough|insufficient) (?:such |relevant |specific )?{_INFORMATION}"
            rf"(?: (?:is |was )?(?:{_PROVIDED}|available|about|on|of|to|in|regarding)\b.*)?",
            r"(?:i )?(?:do not know|cannot (?:tell|say)|am not sure)",
            r"i (?:do not (?:know|have (?:enough|that|this|any) information)|cannot (?:tell|say))\b.*",
            r"(?:i |i am |it is )?(?:cannot|could not|unable to|not possible to|impossible to) "
            r"(?:determine|answer|find (?:the |an |any |this |that )?(?:answer|information))\b.*",
            rf"i (?:cannot|could not|do not|did not|(?:am|was) unable to) (?:find|see) .+ {_IN_SOURCE}",
            r"(?:it is )?(?:not possible|impossible) to (?:tell|say|know)\b.*",
            r"(?:.* )?cannot be (?:determined|answered|inferred)\b.*",
            rf"(?:it is )?(?:unclear|not clear) {_IN_SOURCE}\b.*",
            rf"(?:{_PARTICIPANT} (?:(?:do|does|did) not|never)|nobody|no one) {_ADVERB}(?:says?|specif\w+|mentions?)"
            r"(?: (?:it|that|this)| (?:an?|any|who|what|when|where|why|how|which|whether|if) .+)?",
            rf"{_SOURCE} (?:does not (?:have .*{_INFORMATION}|make (?:\w+ )?clear))(?: .*)?",
            r"(?:it|this|that) (?:is|was) (?:not|never) brought up",
            r".*\b(?:is|was) never discussed|no \w+ is (?:given|provided)",
            r"(?:i have )?no idea|undetermined|indeterminable|(?:not enough|insufficient) context",
            r"(?:there is )?no way (?:to|of) (?:know|tell|say|determin)\w*(?: .*)?",
            rf"{_INFORMATION} (?:is )?(?:not available|unavailable|not {_PROVIDED})",
            r"i (?:cannot|could not) find (?:that|this|it)",
        )
    )
)
_CONTRAST = re.compile(r"\b(?:but|however|although|though)\b")
_EMPTY_ANSWERS = ("none", "nothing", "null", "na", "not available")
_ANSWER_IS = re.compile(r"(?:(?:sure|so|therefore)[!,] )?the (?:final |correct )?answer is:? +", re.IGNORECASE)
_ACKNOWLEDGMENTS = ("sure!", "certainly!", "of course!")
_MAX_ABSTENTION_LENGTH = 400


def parse_span(completion: Completion) -> Answer:
    """Parse a short answer. Every wording of an abstention becomes `UNANSWERABLE`."""
    lines = extract_lines(completion.text)
    if len(lines) > 1 and lines[0].casefold() in _ACKNOWLEDGMENTS:
        del lines[0]
    line = select_answer_line(lines)
    if line is None or not any(map(str.isalnum, line.text)):
        return build_answer(completion, None)
    text = line.text
    if is_abstention(text):
        return build_answer(completion, UNANSWERABLE)
    if prefix := _ANSWER_IS.match(text):
        text = strip_formatting(text[prefix.end() :])
    return build_answer(completion, text)


def is_abstention(text: str) -> bool:
    """Whether the first sentence declines to answer. "Not stated, but probably Monday" is an answer."""
    first_sentence = re.split(r"[.;!] | [-–—(]", text[:_MAX_ABSTENTION_LENGTH])[0]
    if not _ABSTENTION.fullmatch(_normalize_wording(first_sentence)):
        return False
    normalized = _normalize_wording(text)
    return UNANSWERABLE in normalized or not _CONTRAST.search(normalized)


def select_chunk_answer(answers: Sequence[Answer]) -> Answer:
    """Select the shortest real answer among the chunks of one conversation.

    Without one, a withheld or unparsed chunk decides the status, because it may have contained the answer.
    """
    spans = [answer for answer in answers if answer.status == "ok" and answer.text != UNANSWERABLE]
    if spans:
        return min(spans, key=lambda answer: (_is_possible_abstention(answer.text), len(answer.text)))
    return min(answers, key=lambda answer: (not answer.withheld, answer.status == "ok"))


def _is_possible_abstention(text: str) -> bool:
    normalized = _normalize_wording(text[:_MAX_ABSTENTION_LENGTH])
    return normalized in _EMPTY_ANSWERS or _ABSTENTION.fullmatch(normalized) is not None


def _normalize_wording(text: str) -> str:
    """Lowercase words with contractions expanded and any apology removed."""
    text = re.sub(r"\bcan(?:'t| not)\b", "cannot", text.casefold().replace("’", "'"))
    text = re.sub(r"\b(it|that|there)'s\b", r"\1 is", text.replace("n't", " not").replace("i'm", "i am"))
    text = " ".join(re.findall(r"\w+", text))
    preface = _PREFACE.match(text)
    return text[preface.end() :] if preface else text
