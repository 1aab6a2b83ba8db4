"""Writes a small corpus in the layout of Harper Valley's data directory."""

import json

import numpy as np
import soundfile

_CALLS = {
    "call1": ("i lost my debit card", {"task_type": "replace card", "replacement card type": "debit"}),
    "call2": ("pay forty dollars", {"task_type": "pay bill", "money amount": 40, "company name": "Smart Electic"}),
}


def write_harper_valley(directory, recorded_calls=tuple(_CALLS)):
    """Each recording lasts 2 s, and so ends before the last turn starts."""
    for name in ("transcript", "metadata", "audio/agent", "audio/caller"):
        (directory / name).mkdir(parents=True)
    for call_id, (request, task) in _CALLS.items():
        turns = [
            {
                "speaker_role": speaker,
                "human_transcript": text,
                "transcript": hypothesis,
                "offset_ms": offset,
                "duration_ms": 900,
            }
            for speaker, text, hypothesis, offset in [
                ("agent", "[noise]", "", 0),
                ("caller", request, request.replace("forty", "fourteen"), 500),
                ("agent", "bye", "by", 2500),
            ]
        ]
        (directory / "transcript" / f"{call_id}.json").write_text(json.dumps(turns))
        (directory / "metadata" / f"{call_id}.json").write_text(json.dumps({"tasks": [task]}))
    rng = np.random.default_rng(0)
    for call_id in recorded_calls:
        for speaker in ("agent", "caller"):
            soundfile.write(directory / "audio" / speaker / f"{call_id}.wav", rng.normal(0, 0.1, 16000), 8000)
