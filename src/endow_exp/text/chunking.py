"""Splits text into chunks that fit a token budget, without dropping any of it."""

from collections.abc import Sequence

from endow_exp.core.errors import EndowError
from endow_exp.core.generation import ModelClient

MIN_CHUNK_TOKENS = 16


def fits_by_byte_length(text: str, token_budget: int) -> bool:
    """A sufficient test that needs no tokenizer, because no token is shorter than a byte."""
    return len(text.encode()) < token_budget


def split_to_token_limit(texts: Sequence[str], token_budget: int, model: ModelClient) -> list[list[str]]:
    """Return each text as chunks of at most `token_budget` tokens, split at spaces where possible."""
    if token_budget < MIN_CHUNK_TOKENS:
        raise EndowError(
            f"the prompt and its completion leave {max(0, token_budget)} tokens for the transcript, but at least "
            f"{MIN_CHUNK_TOKENS} are required; raise model.context, shorten the prompt or lower task.max_tokens"
        )
    long_texts = [text for text in texts if not fits_by_byte_length(text, token_budget)]
    token_counts = dict(zip(long_texts, model.count(long_texts), strict=True))
    chunks_by_text = []
    for text in texts:
        if token_counts.get(text, 0) > token_budget:
            head_chunks, tail_chunks = split_to_token_limit(_split_in_half(text), token_budget, model)
            chunks_by_text.append(head_chunks + tail_chunks)
        else:
            chunks_by_text.append([text])
    return chunks_by_text


def pack_lines(lines: Sequence[str], token_budget: int, model: ModelClient) -> list[list[str]]:
    """Group consecutive lines into chunks of at most `token_budget` tokens. Each line must fit by itself."""
    if fits_by_byte_length("\n".join(lines), token_budget):
        return [list(lines)]
    chunks: list[list[str]] = [[]]
    chunk_tokens = 0
    for line, token_count in zip(lines, model.count(lines), strict=True):
        line_tokens = token_count + 1  # with its newline
        if chunks[-1] and chunk_tokens + line_tokens > token_budget:
            chunks.append([])
            chunk_tokens = 0
        chunks[-1].append(line)
        chunk_tokens += line_tokens
    return chunks


def _split_in_half(text: str) -> list[str]:
    midpoint = len(text) // 2
    space_index = text.rfind(" ", len(text) // 4, midpoint + 1)
    if space_index > 0:
        return [text[:space_index], text[space_index + 1 :]]
    return [text[:midpoint], text[midpoint:]]
