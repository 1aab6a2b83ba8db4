"""Adapters that give a plug-in's plain class the base class of its group. The only code that probes for methods."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from endow_exp.asr.base import SpeechRecognizer, Transcription
from endow_exp.cleaner.base import TextCleaner
from endow_exp.core.audio import Audio
from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError, Failure
from endow_exp.core.generation import Completion, Prompt
from endow_exp.model.base import LanguageModel
from endow_exp.noise.base import ClipSeed, Noise, NoiseLevel
from endow_exp.tts.base import SpeechSynthesizer, SynthesisRequest


@runtime_checkable
class _PlainCleaner(Protocol):
    def clean(self, texts: Sequence[str]) -> list[str]: ...


@runtime_checkable
class _PlainRecognizer(Protocol):
    def transcribe(self, clips: Sequence[Audio]) -> Iterable[Transcription | str | Failure]: ...


@runtime_checkable
class _PlainSynthesizer(Protocol):
    voices: list[str]

    def speak(self, lines: Sequence[SynthesisRequest]) -> Sequence[Audio]: ...


@runtime_checkable
class _PlainNoise(Protocol):
    def ladder(self) -> Iterable[tuple[str, float | str]]: ...

    def degrade(self, clip: Audio, level: float | str, seed: ClipSeed, assets: Sequence[Audio], /) -> Audio: ...


@runtime_checkable
class _PlainModel(Protocol):
    def reply(self, prompts: Sequence[Prompt]) -> Iterable[Completion | str | Failure]: ...

    def count(self, texts: Sequence[str]) -> list[int]: ...

    def prompt_room(self, reply_tokens: int) -> int: ...


@dataclass
class PluginAdapter[Plugin](Component):
    plugin: Plugin

    @property
    def plugin_excluded_fields(self) -> Sequence[str]:
        return getattr(self.plugin, "cache_excluded_fields", ())

    def check(self) -> None:
        if hasattr(self.plugin, "check"):
            self.plugin.check()

    def provenance(self) -> dict[str, Any]:
        return self.plugin.provenance() if hasattr(self.plugin, "provenance") else {}

    def unload(self) -> None:
        if hasattr(self.plugin, "unload"):
            self.plugin.unload()


class _CleanerAdapter(PluginAdapter[_PlainCleaner], TextCleaner):
    def clean(self, texts: Sequence[str]) -> list[str]:
        return self.plugin.clean(texts)


class _RecognizerAdapter(PluginAdapter[_PlainRecognizer], SpeechRecognizer):
    def transcribe(self, clips: Sequence[Audio]) -> Iterable[Transcription | str | Failure]:
        return self.plugin.transcribe(clips)


class _SynthesizerAdapter(PluginAdapter[_PlainSynthesizer], SpeechSynthesizer):
    def __init__(self, plugin: _PlainSynthesizer) -> None:
        super().__init__(plugin)
        self.voices = list(plugin.voices)

    def speak(self, lines: Sequence[SynthesisRequest]) -> Sequence[Audio]:
        return self.plugin.speak(lines)


class _NoiseAdapter(PluginAdapter[_PlainNoise], Noise):
    def ladder(self) -> list[NoiseLevel]:
        return [NoiseLevel(name, value) for name, value in self.plugin.ladder()]

    def degrade(self, clip: Audio, level: float | str, seed: ClipSeed, assets: Sequence[Audio], /) -> Audio:
        return self.plugin.degrade(clip, level, seed, assets)


class _ModelAdapter(PluginAdapter[_PlainModel], LanguageModel):
    def reply(self, prompts: Sequence[Prompt]) -> Iterable[Completion | Failure]:
        for result in self.plugin.reply(prompts):
            yield Completion(result) if isinstance(result, str) else result

    def count(self, texts: Sequence[str]) -> list[int]:
        return self.plugin.count(texts)

    def prompt_room(self, reply_tokens: int) -> int:
        return self.plugin.prompt_room(reply_tokens)


def adapt_plugin(group: str, plugin: object) -> Component:
    """Wrap `plugin`, an instance of a class that does not inherit from the base class of `group`."""
    match group, plugin:
        case "cleaner", _PlainCleaner() as cleaner:
            return _CleanerAdapter(cleaner)
        case "asr", _PlainRecognizer() as recognizer:
            return _RecognizerAdapter(recognizer)
        case "tts", _PlainSynthesizer() as synthesizer:
            return _SynthesizerAdapter(synthesizer)
        case "noise", _PlainNoise() as noise:
            return _NoiseAdapter(noise)
        case "model" | "judge" | "corrector", _PlainModel() as model:
            return _ModelAdapter(model)
    requirement = _REQUIREMENTS.get(group, f"the base class in endow_exp.{group}")
    raise EndowError(f"{group}: {type(plugin).__name__} needs {requirement}; see docs/plugins.md")


_REQUIREMENTS = {
    "cleaner": "a method clean(texts)",
    "asr": "a method transcribe(clips)",
    "tts": "an attribute voices and a method speak(lines)",
    "noise": "the methods ladder() and degrade(clip, level, seed, assets)",
    **dict.fromkeys(
        ("model", "judge", "corrector"), "the methods reply(prompts), count(texts) and prompt_room(reply_tokens)"
    ),
}
