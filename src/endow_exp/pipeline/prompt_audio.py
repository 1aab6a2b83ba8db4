"""Clips in prompts. A task builds its prompts from placeholders, which are replaced only when a request is sent."""

import re
from collections.abc import Sequence

import numpy as np

from endow_exp.core.audio import Audio
from endow_exp.core.generation import Prompt
from endow_exp.core.hashing import compute_digest
from endow_exp.pipeline.degradation import DegradedClip

_PLACEHOLDER_PATTERN = re.compile(r"<audio:[0-9a-f]+>")


class PromptAudio:
    def __init__(self) -> None:
        self._clips_by_placeholder: dict[str, Sequence[DegradedClip]] = {}

    def register_clips(self, clips: Sequence[DegradedClip]) -> str:
        """Return the placeholder of an utterance. It digests the clips' keys, and so puts them in the prompt's key."""
        if not clips:
            return ""
        placeholder = f"<audio:{compute_digest([clip.key for clip in clips])}>"
        self._clips_by_placeholder[placeholder] = clips
        return placeholder

    def prepare_clips(self, prompts: Sequence[Prompt]) -> None:
        """Run the TTS and noise stages for `prompts`."""
        clips = [
            clip for placeholder in self._find_placeholders(prompts) for clip in self._clips_by_placeholder[placeholder]
        ]
        if clips:
            clips[0].source.prepare_clips(clips)

    def attach_audio(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        """Return `prompts` with `Prompt.audio` set. An utterance that several of them hold is rendered once."""
        if not self._clips_by_placeholder:
            return list(prompts)
        wav_files = {placeholder: self._render_wav(placeholder) for placeholder in self._find_placeholders(prompts)}
        return [
            prompt._replace(audio=tuple((name, wav_files[name]) for name in self._find_placeholders([prompt])))
            for prompt in prompts
        ]

    def _find_placeholders(self, prompts: Sequence[Prompt]) -> list[str]:
        """Text that only resembles a placeholder stays text."""
        if not self._clips_by_placeholder:
            return []
        matches = (match for prompt in prompts for match in _PLACEHOLDER_PATTERN.findall(prompt.text))
        return [match for match in dict.fromkeys(matches) if match in self._clips_by_placeholder]

    def _render_wav(self, placeholder: str) -> bytes:
        pieces = [clip.load_audio() for clip in self._clips_by_placeholder[placeholder]]
        audio = Audio(np.concatenate([piece.samples for piece in pieces]), pieces[0].sampling_rate)
        return audio.limit_to_full_scale().encode("WAV", "PCM_16")
