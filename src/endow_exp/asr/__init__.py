"""Speech recognition backends, and precomputed transcripts."""

from endow_exp.asr.base import SpeechRecognizer, Transcription
from endow_exp.core.audio import Audio
from endow_exp.core.errors import Failure

__all__ = ["Audio", "Failure", "SpeechRecognizer", "Transcription"]
