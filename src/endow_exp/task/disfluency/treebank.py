"""Reads turns from a CoNLL-U treebank."""

import io
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from endow_exp.core.errors import EndowError
from endow_exp.core.files import read_text
from endow_exp.task.disfluency.flags import compute_flags
from endow_exp.task.disfluency.turns import Token, Turn

type FillerPredicate = Callable[[str, str], bool]
"""Whether a token is a filler, given its relation and its form."""

_SENTENCE_ID = re.compile(r"(?P<document>.*[^-_.:])[-_.:]+[A-Za-z]*\d+[A-Za-z]*")
"""Such as Rhap_M0001-9, story_12bis or Gos160.s150."""
_RAW_FIELD_PARSERS = dict.fromkeys(("xpos", "feats", "deps", "misc"), lambda fields, index: fields[index])
"""These columns stay strings, since their structure is not needed."""


def read_treebank(file: Path, is_filler: FillerPredicate) -> list[Turn]:
    """Return one turn for each run of sentences by one speaker, or for each sentence that has no speaker."""
    sentences = _parse_sentences(file)
    recording_counts = Counter(sentence.metadata.get("sound_url") for _, sentence in sentences)
    turns: list[tuple[str, str, list[Token]]] = []
    document_id = previous_turn_key = None
    for sentence_id, sentence in sentences:
        metadata = sentence.metadata
        if "newdoc id" in metadata or "newdoc" in metadata:
            document_id = metadata.get("newdoc id") or f"{file.stem}:{sentence_id}"
        conversation_id = document_id or _infer_document_id(metadata, recording_counts) or file.stem
        speaker = metadata.get("speaker_id") or metadata.get("speaker")
        if not speaker or (conversation_id, speaker) != previous_turn_key:
            turn_tokens: list[Token] = []
            turns.append((conversation_id, sentence_id, turn_tokens))
        turn_tokens += _convert_sentence(sentence, is_filler, f"{file}, sentence {sentence_id}")
        previous_turn_key = conversation_id, speaker
    return [Turn(conversation_id, turn_id, tuple(tokens)) for conversation_id, turn_id, tokens in turns]


def _infer_document_id(metadata: dict[str, str], recording_counts: Counter[str]) -> str:
    """Return the sentence id without its number, or else the URL of a recording that several sentences share."""
    sentence_id = metadata.get("sent_id") or ""
    if match := _SENTENCE_ID.fullmatch(sentence_id):
        return match["document"]
    recording_url = metadata.get("sound_url") or ""
    return recording_url if recording_counts[recording_url] > 1 else sentence_id.rpartition("-")[0]


def _parse_sentences(file: Path) -> list[tuple[str, conllu.TokenList]]:
    """Return each non-empty sentence after its id, which defaults to its number."""
    sentences: list[tuple[str, conllu.TokenList]] = []
    sentence_id = "the start"
    try:
        for sentence in conllu.parse_incr(io.StringIO(read_text(file)), field_parsers=_RAW_FIELD_PARSERS):
            if sentence:
                sentence_id = sentence.metadata.get("sent_id") or str(len(sentences) + 1)
                sentences.append((sentence_id, sentence))
    except ParseException as error:
        raise EndowError(f"{file}, the sentence after {sentence_id}: not CoNLL-U ({error}); correct it") from error
    return sentences


def _convert_sentence(sentence: conllu.TokenList, is_filler: FillerPredicate, origin: str) -> list[Token]:
    words = [row for row in sentence if isinstance(row["id"], int)]  # without ranges and empty nodes
    has_consecutive_ids = [word["id"] for word in words] == list(range(1, len(words) + 1))
    if not has_consecutive_ids or not all("deprel" in word for word in words):
        raise EndowError(f"{origin}: tokens must be numbered from 1 and have ten columns; correct it")
    relations = [word["deprel"] for word in words]
    filler_mask = [is_filler(word["deprel"], word["form"]) for word in words]
    flags_by_word = compute_flags([word["head"] for word in words], relations, filler_mask, origin)
    tokens = [
        Token(word["form"], word["deprel"], flags, _has_space_after(word))
        for word, flags in zip(words, flags_by_word, strict=True)
    ]
    for row in sentence:
        match row["id"]:
            case (first_id, "-", last_id):
                if last_id > len(tokens):
                    raise EndowError(f"{origin}: the multiword token {row['form']} runs past the end; correct it")
                word_count = last_id - first_id + 1
                tokens[first_id - 1] = tokens[first_id - 1]._replace(multiword_form=row["form"], word_count=word_count)
                tokens[last_id - 1] = tokens[last_id - 1]._replace(space_after=_has_space_after(row))
    if tokens:
        tokens[-1] = tokens[-1]._replace(space_after=True)
    return tokens


def _has_space_after(row: conllu.Token) -> bool:
    return "SpaceAfter=No" not in row.get("misc", "").split("|")
