import json

import pytest
from support.transcript_samples import NLP, SAMPLES, SRT, TURNS, WORDS, build_deepgram_channel

from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats import EntitySpan, read_entity_spans, read_transcript


@pytest.fixture
def read_content(tmp_path):
    def read_file(name, content, role="reference"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_transcript(tmp_path / name, role)

    return read_file


def get_turns(segments):
    return [(segment.speaker, segment.text) for segment in segments]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_words_speakers_and_times(read_content, name, newline):
    content, speakers = SAMPLES[name]
    expected = [Segment(speakers[speaker], text, start, end) for speaker, text, start, end in TURNS]
    assert read_content(name, content.replace("\n", newline)) == expected


def test_role_selects_the_machine_text_of_harper_valley(read_content):
    segments = read_content("call.json", SAMPLES["harper_valley.json"][0], "hypothesis")
    assert [segment.text for segment in segments] == ["GOOD MORNING.", "CAFÉ OPEN?"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ("we met\nReminder: it is at 10:30\nbye", [("", "we met"), ("", "Reminder: it is at 10:30"), ("", "bye")]),
        ("the plan is: wait", [("", "the plan is: wait")]),
        ("agent:hi\ncaller: well\nmy point is: no", [("agent", "hi"), ("caller", "well my point is: no")]),
        ("Dr. Roy (00:05):\nHi.\nAll well?\nSpeaker 2:\nYes.", [("Dr. Roy", "Hi. All well?"), ("Speaker 2", "Yes.")]),
        ("[SPEAKER_00]: hi\n[Speaker 1] [noise] yes", [("SPEAKER_00", "hi"), ("Speaker 1", "[noise] yes")]),
        ("客服：您好\n请讲\n客户：谢谢", [("客服", "您好请讲"), ("客户", "谢谢")]),
    ],
)
def test_plain_text_tells_labels_from_colons_in_speech(read_content, content, expected):
    assert get_turns(read_content("call.txt", content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Ann Lee  0:01\nHello.\nAt 10:30\n\nbob  1:05\nYes.\n\nTranscribed by https://otter.ai\n",
        "Ann Lee    00:00:01    Hello. At 10:30\nbob\t00:01:05\tYes.",
        "Ann Lee: (00:01)\nHello.\nAt 10:30\nbob: [01:05] Yes.",
        "[Ann Lee] 00:00:01\nHello. At 10:30\n\n[bob] 00:01:05\nYes.",
        "00:00:01 Ann Lee: Hello.\nAt 10:30\n00:01:05 - bob: Yes.",
        "0:01\nAnn Lee: Hello.\nAt 10:30\n1:05\nbob: Yes.",
    ],
)
def test_timestamps_of_plain_text_exports_are_not_words(read_content, content):
    assert read_content("call.txt", content) == [Segment("Ann Lee", "Hello. At 10:30", 1), Segment("bob", "Yes.", 65)]


@pytest.mark.parametrize("content", ["10:30 works\n11:00 is better", "when\n9:15\n9:45", "At 10:30\nOr 11:00"])
def test_spoken_times_are_not_timestamps(read_content, content):
    assert read_content("call.txt", content) == [Segment("", line) for line in content.splitlines()]


def test_labels_that_differ_in_case_are_one_speaker(read_content):
    segments = read_content("call.txt", "AGENT: hi\nCaller: hello\nAgent: well\nCaller: yes\nAgent: bye")
    assert [segment.speaker for segment in segments] == ["Agent", "Caller", "Agent", "Caller", "Agent"]


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith((".srt", ".vtt", ".nlp", ".json"))])
def test_a_structured_format_saved_as_txt_is_not_read_as_words(read_content, name):
    content, _ = SAMPLES[name]
    assert read_content("saved.txt", content) == read_content(name, content)


def test_a_cue_may_hold_two_voices_a_marker_or_only_a_number(read_content):
    content = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>a <unk></v> <v B>b\n\n00:02.000 --> 00:03.000\n<v A>x\n42\n"
    assert get_turns(read_content("call.vtt", content)) == [("A", "a <unk>"), ("B", "b"), ("A", "x 42")]


def test_a_subtitle_label_holds_until_the_next_one(read_content):
    content = SRT + "\n3\n00:00:05,000 --> 00:00:06,000\n42\n"
    assert read_content("call.srt", content)[-1] == Segment("Bo Li", "42", 5, 6)


@pytest.mark.parametrize(
    ("duration", "expected"),
    [(0.4, [("A", "one two"), ("B", "yes")]), (0.1, [("A", "one"), ("B", "yes"), ("A", "two")])],
)
def test_a_channel_keeps_its_turn_only_through_simultaneous_speech(read_content, duration, expected):
    content = f"c A 0 0.3 one\nc A 0.6 0.3 two\nc B 0.4 {duration} yes\n"
    assert get_turns(read_content("call.ctm", content)) == expected


def test_channels_are_speakers(read_content):
    channels = [build_deepgram_channel(WORDS[2:]), build_deepgram_channel(WORDS[:2])]
    deepgram = read_content("deepgram.json", {"results": {"channels": channels}})
    assert get_turns(deepgram) == [("1-0", "Good morning."), ("0-1", "Café open?")]

    channels = [
        {
            "channel_label": label,
            "items": [{"type": "pronunciation", "start_time": start, "alternatives": [{"content": text}]}],
        }
        for label, text, start in [("ch_0", "yes", 2), ("ch_1", "hi", 1)]
    ]
    amazon = read_content("amazon.json", {"results": {"transcripts": [], "channel_labels": {"channels": channels}}})
    assert get_turns(amazon) == [("ch_1", "hi"), ("ch_0", "yes")]

    results = [{"channelTag": tag, "alternatives": [{"transcript": text}]} for tag, text in [(1, "hi"), (2, "yes")]]
    assert get_turns(read_content("google.json", {"response": {"results": results}})) == [("1", "hi"), ("2", "yes")]


def test_google_version_2_labels_each_result(read_content):
    words = [
        {"word": "hi", "speaker_label": "1", "end_offset": "1s"},
        {
            "word": "yes",
            "speaker_label": "2",
            "start_offset": {"seconds": "1", "nanos": 500_000_000},
            "end_offset": "2s",
        },
    ]
    document = {"results": [{"alternatives": [{"words": [word]}]} for word in words]}
    assert read_content("call.json", document) == [Segment("1", "hi", 0, 1), Segment("2", "yes", 1.5, 2)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("call.docx", "x", "unknown transcript format"),
        ("call.json", {"text": "hi", "words": [], "language_code": "en"}, "unknown transcript format"),
        ("call.json", '{"segments": [{"te', "not valid JSON"),
        ("call.json", {"segments": [{"text": ["hi"]}]}, r"Whisper JSON \(segments.0.text"),
        ("call.json", {"status": "queued", "audio_url": "a.wav"}, "status is 'queued'"),
        ("call.srt", SRT + "\n3\n00:00:05,000 --> 00:0", "line 11 lacks"),
        ("call.srt", SRT + "\n3\n", "line 10 belongs to no cue"),
        ("call.vtt", "hello", "line 1 belongs to no cue"),
        ("call.nlp", NLP + "so|1|4", "line 6 has 3 columns"),
        ("call.nlp", "so|1|4", "header"),
        ("call.ctm", "c A 1 0.5 hi\nc A 2", "line 2 has 3 fields"),
        ("call.stm", "c 1 a nan 2 hi", "line 1 has 'nan'"),
        ("call.stm", "c 1 a 1 2 hi\nd 1 a 1 2 hi", "2 conversations"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(read_content, name, content, cause):
    with pytest.raises(EndowError, match=f"{name}.*{cause}"):
        read_content(name, content)


def test_entity_classes_come_from_tags_and_the_sidecar(tmp_path):
    (tmp_path / "call.nlp").write_text(NLP, "utf-8")
    (tmp_path / "call.wer_tag.json").write_text('{"9": {"entity_type": "FAC"}}')
    expected = [EntitySpan(0, 0, 12, None), EntitySpan(0, 5, 12, "TIME"), EntitySpan(1, 0, 4, "FAC")]
    assert read_entity_spans(tmp_path / "call.nlp") == expected
