"""A QA dataset on which `model=fake` is right unless a precomputed transcript garbles the answer."""

from pathlib import Path

import pandas as pd

from support import FAKE_MODEL_ARGS

PARCEL_ARGS = [*FAKE_MODEL_ARGS, "task=qa", "task.questions=eval/questions.csv", "asr=given"]
_QUERY = "red parcel really holds"


def write_parcel_calls(path, garbled_indices_by_system, call_count=120):
    """Write eval/questions.csv and `path`. The first third of the calls has the `line` "mobile"."""
    Path("eval").mkdir(exist_ok=True)
    ids = [f"call{index}" for index in range(call_count)]
    texts = [f"{_QUERY} tea"] * call_count
    calls = {"conversation": ids, "text": texts}
    calls["line"] = ["mobile" if index < call_count / 3 else "landline" for index in range(call_count)]
    for system, indices in garbled_indices_by_system.items():
        calls[f"asr:{system}"] = [f"{_QUERY} xyz" if index in indices else text for index, text in enumerate(texts)]
    pd.DataFrame(calls).to_csv(path, index=False)
    pd.DataFrame({"conversation": ids, "question": _QUERY, "answer": "tea"}).to_csv("eval/questions.csv", index=False)
