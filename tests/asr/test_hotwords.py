import pickle

import httpx2
import numpy as np
import openai
import pytest
from support import VOICE, WHISPER

from endow_exp.asr.api import TranscriptionAPI
from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.openai_whisper import OpenAIWhisper
from endow_exp.asr.whisper import Whisper
from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.piper import Piper


@pytest.fixture
def write_hotwords(tmp_path):
    def write_file(text, name="hotwords.txt", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return str(tmp_path / name)

    return write_file


@pytest.fixture(scope="module")
def clip():
    (audio,) = Piper([VOICE]).speak([SynthesisRequest(VOICE, "Please ask Katherine about the budget.")])
    return audio.resample(SAMPLING_RATE)


@pytest.mark.parametrize("window", ["full", "speech"])
def test_a_hotword_changes_the_spelling_of_a_name(clip, write_hotwords, window):
    assert "Kathryn" not in Whisper(WHISPER, window=window).transcribe([clip])[0].text
    recognizer = Whisper(WHISPER, window=window, hotwords=write_hotwords("Kathryn\nLeeds\n"))
    assert recognizer.transcribe([clip])[0].text == "Please ask Kathryn about the budget."


def test_the_identity_holds_the_terms_and_not_the_path(write_hotwords):
    default_identity = TranscriptionAPI(name="whisper-1").get_cache_identity()
    assert "hotwords" not in default_identity
    assert TranscriptionAPI(name="whisper-1", hotwords=write_hotwords("\n \n")).get_cache_identity() == default_identity
    path = write_hotwords(" New York\r\n\r\nZoë\r\nNew York", "saved.txt", "utf-16")
    identity = TranscriptionAPI(name="whisper-1", hotwords=path).get_cache_identity()
    assert identity == {**default_identity, "hotwords": ["New York", "Zoë"]}


def test_a_worker_receives_the_terms_that_the_identity_holds(write_hotwords):
    recognizer = Whisper(WHISPER, hotwords=write_hotwords("Leeds"))
    recognizer.get_cache_identity()
    write_hotwords("York")
    recognizer.unload()
    assert pickle.loads(pickle.dumps(recognizer)).get_listed_terms() == ["Leeds"]


@pytest.mark.parametrize(
    ("recognizer_class", "name"), [(Whisper, WHISPER), (OpenAIWhisper, "tiny.en"), (TranscriptionAPI, "whisper-1")]
)
def test_a_list_beyond_the_prompt_limit_is_rejected(write_hotwords, recognizer_class, name):
    if recognizer_class is OpenAIWhisper:
        pytest.importorskip("whisper")
    recognizer_class(name=name, hotwords=write_hotwords("\n".join(map(str, range(112))))).check()
    with pytest.raises(EndowError, match=r"113 terms .* need 225 tokens, but Whisper's prompt holds 223"):
        recognizer_class(name=name, hotwords=write_hotwords("\n".join(map(str, range(113))))).check()


def test_a_missing_file_is_reported():
    with pytest.raises(EndowError, match=r"no file absent\.txt; set asr\.hotwords"):
        Whisper(WHISPER, hotwords="absent.txt").check()


@pytest.mark.parametrize(
    ("name", "expected"),
    [("gpt-transcribe", b'name="keywords[]"\r\n\r\nNew York'), ("whisper-1", b'name="prompt"\r\n\r\nLeeds, New York')],
)
def test_the_api_request_has_the_field_of_its_model(write_hotwords, name, expected):
    request_bodies = []

    def handle_request(request):
        request_bodies.append(request.read())
        return httpx2.Response(200, json={"text": "Leeds"})

    recognizer = TranscriptionAPI(name=name, hotwords=write_hotwords("Leeds\nNew York"))
    http_client = httpx2.Client(transport=httpx2.MockTransport(handle_request))
    recognizer.client = openai.OpenAI(api_key="unused", http_client=http_client)
    (transcription,) = recognizer.transcribe([Audio(np.zeros(1600, dtype=np.float32), SAMPLING_RATE)])
    assert transcription.text == "Leeds"
    assert expected in request_bodies[0]
