"""The content of a chat message that has audio."""

import base64
import re
from typing import TYPE_CHECKING

from endow_exp.core.generation import Prompt

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletionContentPartParam


def build_message_content(prompt: Prompt) -> str | list[ChatCompletionContentPartParam]:
    """Return the text of `prompt`, with an `input_audio` part in place of each placeholder of `prompt.audio`."""
    if not prompt.audio:
        return prompt.text
    wav_by_placeholder = dict(prompt.audio)
    placeholder_pattern = "|".join(map(re.escape, wav_by_placeholder))
    parts: list[ChatCompletionContentPartParam] = []
    for text in re.split(f"({placeholder_pattern})", prompt.text):
        if text in wav_by_placeholder:
            data = base64.b64encode(wav_by_placeholder[text]).decode("ascii")
            parts.append({"type": "input_audio", "input_audio": {"data": data, "format": "wav"}})
        elif text.strip():
            parts.append({"type": "text", "text": text})
    return parts
