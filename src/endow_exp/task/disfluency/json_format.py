"""Reads and writes the JSON format of the disfluency paper's Appendix A."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from endow_exp.core.errors import EndowError
from endow_exp.core.files import parse_json, read_text
from endow_exp.task.disfluency.turns import FLAGS, Token, Turn


def serialize_turn(turn: Turn) -> dict[str, Any]:
    tokens = {
        str(number): {
            "token": token.form,
            "status": not token.flags,
            "speech_type": {flag: flag in token.flags for flag in FLAGS} if token.flags else None,
            "dep_type": token.relation,
        }
        for number, token in enumerate(turn.tokens, 1)
    }
    return {"conversation": turn.conversation, "turn": turn.id, "text": turn.text, "tokens": tokens}


def read_json_turns(file: Path) -> list[Turn]:
    """Return the turns at any depth of the file. The outermost key above a turn is its conversation id."""
    text = read_text(file)
    if file.suffix.lower() == ".jsonl":
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        root = [parse_json(line, f"{file}, row {number}") for number, line in lines]
    else:
        root = parse_json(text, file)
    return list(_find_turns(root, file, ()))


def _find_turns(node: Any, file: Path, key_path: tuple[str, ...]) -> Iterator[Turn]:
    if isinstance(node, list):
        node = {str(number): item for number, item in enumerate(node, 1)}
    if not isinstance(node, dict):
        return
    if {"conversation", "turn", "tokens"} <= node.keys():
        yield from _find_turns(node["tokens"], file, (str(node["conversation"]), str(node["turn"])))
    elif any(isinstance(item, dict) and "token" in item for item in node.values()):
        yield _parse_turn(node, file, key_path)
    else:
        for key, item in node.items():
            yield from _find_turns(item, file, (*key_path, key))


def _parse_turn(node: dict[str, Any], file: Path, key_path: tuple[str, ...]) -> Turn:
    conversation_id, *turn_keys = key_path if len(key_path) > 1 else (file.stem, *key_path)
    turn_id = "/".join(turn_keys) or "1"
    # Numeric order, since a writer that sorts keys puts "10" before "2".
    token_keys = sorted(node, key=int) if all(key.isdecimal() for key in node) else list(node)
    tokens = [_parse_token(node[key], f"{file}, turn {turn_id}, token {key}") for key in token_keys]
    return Turn(conversation_id, turn_id, tuple(tokens))


def _parse_token(item: Any, origin: str) -> Token:
    try:
        flags = tuple(flag for flag in FLAGS if (item["speech_type"] or {}).get(flag))
        if item["status"] != (not flags):
            raise EndowError(f"{origin}: status must be false exactly when a speech_type is true; correct it")
        return Token(str(item["token"]), str(item["dep_type"]), flags)
    except (KeyError, TypeError, AttributeError) as error:
        raise EndowError(f"{origin} needs token, status, speech_type and dep_type; add what is missing") from error
