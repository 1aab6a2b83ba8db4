"""An OpenAI-compatible transcription endpoint."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from endow_exp.asr.base import Transcription
from endow_exp.asr.hotwords import HotwordRecognizer
from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError, Failure
from endow_exp.inference.api_client import APIEndpoint
from endow_exp.inference.retry import Response


class _ResponseBody(BaseModel):
    text: str


@dataclass(kw_only=True)
class TranscriptionAPI(APIEndpoint, HotwordRecognizer):
    component_id = "TranscriptionAPI"

    language: str | None = "en"

    def check(self) -> None:
        super().check()
        if not self.get_listed_terms():
            return
        if "diarize" in self.name:
            raise EndowError(f"{self.name} does not accept hotwords; set asr.hotwords=null, or change asr.name")
        if "whisper" in self.name.lower():
            # The server truncates a long prompt silently. Without its tokenizer, words and commas are a lower bound.
            prompt = self.get_hotword_prompt()
            self.check_whisper_prompt_length(len(prompt.split()) + prompt.count(","))

    def transcribe(self, clips: Sequence[Audio]) -> Iterator[Transcription | Failure]:
        return self.send_requests(self._transcribe_clip, clips)

    def _transcribe_clip(self, clip: Audio) -> Response[Transcription]:
        wav_file = "clip.wav", clip.limit_to_full_scale().encode("WAV", "PCM_16"), "audio/wav"
        transcriptions = self.client.audio.transcriptions.with_raw_response
        response = transcriptions.create(model=self.name, file=wav_file, **self._get_optional_fields())
        try:
            body = _ResponseBody.model_validate_json(response.content)
        except ValidationError as error:
            return Response(Failure(f"{self.name} sent a malformed transcription: {error.errors()[0]['msg']}"), {})
        return Response(Transcription(body.text), response.headers)

    def _get_optional_fields(self) -> dict[str, Any]:
        fields: dict[str, Any]
        if self.name.startswith("gpt-transcribe"):
            fields = {"languages": [self.language] if self.language else [], "keywords": self.get_listed_terms()}
        else:
            fields = {"language": self.language, "prompt": self.get_hotword_prompt()}
        return {name: value for name, value in fields.items() if value}
