"""Text-to-speech backends, and recorded audio."""

from endow_exp.core.audio import Audio
from endow_exp.tts.base import SpeechSynthesizer, SynthesisRequest

__all__ = ["Audio", "SpeechSynthesizer", "SynthesisRequest"]
