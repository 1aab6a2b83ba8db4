"""One short exchange in each transcript format."""

import json

# Each word has its speaker's index, its text, and its start and end in seconds.
WORDS = [(0, "Good", 1, 1.5), (0, "morning.", 1.5, 2), (1, "Café", 3, 3.5), (1, "open?", 3.5, 4)]
TURNS = [(0, "Good morning.", 1, 2), (1, "Café open?", 3, 4)]
NAMES = ["Ana", "Bo Li"]

NLP = """\
token|speaker|ts|endTs|punctuation|case|tags|wer_tags
good|0|1|1.5||UC|[]|['7']
morning|0|1.5|2|.|LC|['2:TIME']|['2', '7']
Café|1|3|3.5||UC|[]|['9']
open|1|3.5|4|?|LC|[]|[]
"""
SRT = """\
1
00:00:01,000 --> 00:00:02,000
Ana: <i>Good</i>
morning.

2
00:00:03,000 --> 00:00:04,000
{\\an8}Bo Li: Café open?
"""
WEBVTT = """\
WEBVTT - a title
Kind: captions

STYLE
::cue { color: red }

first-cue
00:01.000 --> 00:02.000 align:start
<v.loud Ana>Good <00:01.500><c>morning.</c></v>

NOTE checked
twice

second-cue
00:00:03.000 --> 00:00:04.000
<v Bo Li>Caf&eacute; open?
"""


def build_amazon_document():
    items = []
    for _, text, start, end in WORDS:
        content = text.rstrip(".?")
        items.append(
            {
                "type": "pronunciation",
                "start_time": str(start),
                "end_time": str(end),
                "alternatives": [{"content": content}],
            }
        )
        if content != text:
            items.append({"type": "punctuation", "alternatives": [{"content": text[-1]}]})
    labels = [
        {"speaker_label": f"spk_{speaker}", "start_time": str(start), "end_time": str(end)}
        for speaker, _, start, end in WORDS
    ]
    return {"results": {"transcripts": [], "items": items, "speaker_labels": {"segments": [{"items": labels}]}}}


def build_google_document():
    words = [{"word": text, "startTime": f"{start}s", "endTime": f"{end}s"} for _, text, start, end in WORDS]
    tagged_words = [word | {"speakerTag": speaker + 1} for word, (speaker, *_) in zip(words, WORDS, strict=True)]
    results = [{"transcript": "Good morning. Café open?", "words": words}, {"words": tagged_words}]
    return {"results": [{"alternatives": [result]} for result in results]}


def build_deepgram_channel(words):
    items = [
        {"word": text.lower().rstrip(".?"), "punctuated_word": text, "speaker": speaker, "start": start, "end": end}
        for speaker, text, start, end in words
    ]
    return {"alternatives": [{"words": items}]}


DOCUMENTS = {
    "amazon.json": (build_amazon_document(), ["spk_0", "spk_1"]),
    "google.json": (build_google_document(), ["1", "2"]),
    "deepgram.json": ({"results": {"channels": [build_deepgram_channel(WORDS)]}}, ["0", "1"]),
    "assemblyai.json": (
        {
            "audio_duration": 4,
            "words": [
                {"speaker": "AB"[speaker], "text": text, "start": start * 1000, "end": end * 1000}
                for speaker, text, start, end in WORDS
            ],
        },
        ["A", "B"],
    ),
    "whisper.json": (
        {"segments": [{"text": f" {text}", "start": start, "end": end} for _, text, start, end in TURNS]},
        ["", ""],
    ),
    "whisper_cpp.json": (
        {
            "transcription": [
                {"text": text, "offsets": {"from": start * 1000, "to": end * 1000}} for _, text, start, end in TURNS
            ]
        },
        ["", ""],
    ),
    "call.seglst.json": (
        [
            {"session_id": "call", "speaker": NAMES[speaker], "words": text, "start_time": str(start), "end_time": end}
            for speaker, text, start, end in reversed(TURNS)
        ],
        NAMES,
    ),
    "harper_valley.json": (
        [
            {
                "speaker_role": NAMES[speaker],
                "human_transcript": text,
                "transcript": text.upper(),
                "offset_ms": start * 1000,
                "duration_ms": 1000,
            }
            for speaker, text, start, _ in TURNS
        ],
        NAMES,
    ),
}

# By file name: the content, and the labels of the two speakers.
SAMPLES = {
    "call.txt": ("[00:01 --> 00:02] Ana: Good\nmorning.\n\n[00:03 --> 00:04] Bo Li: Café open?\n", NAMES),
    "call.srt": (SRT, NAMES),
    "call.vtt": (WEBVTT, NAMES),
    "call.nlp": (NLP, ["0", "1"]),
    "call.stm": (
        ";; comment\ncall 1 b 3 4 <o,f0,male> Café { open? / opened? }\ncall 1 gap 2 3 IGNORE_TIME_SEGMENT_IN_SCORING\ncall 1 a 1 2 Good morning.\n",
        ["a", "b"],
    ),
    "call.ctm": (
        "".join(f"call {'AB'[speaker]} {start} 0.5 {text} 0.9\n" for speaker, text, start, _ in WORDS),
        ["A", "B"],
    ),
} | {name: (json.dumps(document), speakers) for name, (document, speakers) in DOCUMENTS.items()}
