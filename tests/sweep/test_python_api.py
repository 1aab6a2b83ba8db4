"""`run_sweep`, with the fake speech components."""

import asyncio
import re
import shutil
import signal
import traceback
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hydra.core.global_hydra import GlobalHydra
from support import PLUGINS, ROOT, SHARED, get_runs, read_artifact_rows

import endow_exp
from endow_exp.core.errors import EndowError

SPEECH_ARGS = [f"--config-dir={PLUGINS}", "tts=fake", "noise=fake", "asr=fake", "language.spacy_model=null"]
TEXTS = ["my card is lost", "the card broke", "please send a refund", "I want my refund", "my card is lost"]

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.fixture
def frame():
    return pd.DataFrame({"text": TEXTS, "label": [1, 1, 2, 2, 1], "region": ["north", "south"] * 2 + [None]})


def run_sweep(*overrides, **arguments):
    return endow_exp.run_sweep(*SPEECH_ARGS, *overrides, **arguments)


def get_scores(results, metric="accuracy"):
    points = results.points[results.points["metric"] == metric]
    return dict(zip(points["level"], points["score"], strict=True))


@pytest.mark.shared
def test_documented_example_scores_as_scikit_learn_does(monkeypatch):
    for name in ("train.csv", "test.csv"):
        shutil.copy(SHARED / "data/banking77" / name, name)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/own-data/python.md").read_text(), re.DOTALL)[1]
    monkeypatch.setattr(endow_exp, "run_sweep", partial(endow_exp.run_sweep, *SPEECH_ARGS, "noise.snrs=[-10]"))
    namespace = {}
    exec(example, namespace)

    assert len([line for line in example.splitlines() if line]) == 5
    transcripts = pd.DataFrame(read_artifact_rows(get_runs()[0], "transcripts.jsonl"))
    scores = get_scores(namespace["results"])
    for level, rows in transcripts.groupby("level"):
        labels = namespace["test"]["category"].iloc[rows["conversation"].astype(int) - 1]
        assert scores[level] == pytest.approx(namespace["clf"].score(rows["text"], labels))
    assert scores["reference"] > 0.8 > scores["-10dB"]


def test_answers_are_shared_within_a_call_and_never_between_calls(frame, endow):
    label_by_word, received_texts = {"card": 1, "refund": 2}, []

    def predict(texts):
        received_texts.extend(texts)
        return np.array([label_by_word["card" if "card" in text else "refund"] for text in texts], dtype=float)

    async def run_in_notebook_cell():
        return run_sweep("withheld=wrong,excluded", data=frame, predict=predict)

    previous_state = signal.getsignal(signal.SIGTERM), GlobalHydra.instance().hydra
    assert get_scores(asyncio.run(run_in_notebook_cell()))["reference"] == 1
    assert (signal.getsignal(signal.SIGTERM), GlobalHydra.instance().hydra) == previous_state
    assert len(received_texts) == len(set(received_texts))
    assert set(TEXTS) <= set(received_texts)

    label_by_word["refund"] = 3
    assert get_scores(run_sweep(data=frame, predict=predict))["reference"] == pytest.approx(0.6)
    last_run = get_runs()[-1]
    assert read_artifact_rows(last_run, "diagnostics.jsonl")[0]["unparsed"] == 2
    assert last_run.data.metrics["computed/asr"] == 0
    assert read_artifact_rows(last_run, "metadata.jsonl")[1]["values"]["region"] == "south"
    assert endow_exp.load_results(experiment="endow").summary["run_id"].nunique() == 3  # no call replaces another
    endow("reproduce", last_run.info.run_id, "--trust", fails="pass it as predict= to endow_exp.run_sweep")


def test_data_frame_run_is_reproduced_by_id(frame, endow):
    run_sweep("model=fake", "noise.snrs=[0]", data=frame)
    assert "The results match" in endow("reproduce", get_runs()[0].info.run_id, "--trust").out


def test_exception_of_predict_keeps_its_traceback(frame):
    def divide_by_zero(texts):
        return 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        run_sweep(data=frame, predict=divide_by_zero)
    assert traceback.extract_tb(raised.tb)[-1].name == "divide_by_zero"
    assert [run.info.status for run in get_runs() + get_runs("sweep")] == ["FAILED", "FAILED"]


def test_questions_reach_the_function():
    data = pd.DataFrame({"speaker": ["Ann", "Bob"], "text": ["see you on Monday", "in Oslo"]})
    table = pd.DataFrame({"question": ["When?", "Why?"], "answer": ["Monday", None]})

    def predict(transcripts, questions):
        assert transcripts[0] == "Ann: see you on Monday\nBob: in Oslo"
        return pd.Series(["Monday" if question == "When?" else None for question in questions])

    results = run_sweep("noise.snrs=[0]", data=data, questions=table, predict=predict)
    assert set(results.instances["exact"]) == {1}


def test_function_returns_fields():
    data = pd.DataFrame({"conversation": ["a", "b"], "text": ["send 25 dollars", "hello"]})
    gold = pd.DataFrame({"conversation": ["a", "b"], "amount": [25, None]})

    def predict(transcripts):
        return pd.Series(transcripts).str.extract(r"^send (?P<amount>\d+) dollars$").astype(float)

    overrides = ["task=extract", "+task.fields={amount: number}", "noise.snrs=[-20]"]
    results = run_sweep(*overrides, data=data, gold=gold, predict=predict)
    assert get_scores(results, "field_accuracy") == {"reference": 1, "dry": 1, "-20dB": 0.5}


def test_hugging_face_dataset_with_audio_and_class_labels(frame):
    import datasets
    from support.plugins.fakes import modulate_text

    clips = [{"bytes": modulate_text(text).encode("WAV"), "path": None} for text in TEXTS]
    dataset = datasets.Dataset.from_dict({"text": TEXTS, "label": [0, 0, 1, 1, 0], "audio": clips})
    dataset = dataset.cast_column("label", datasets.ClassLabel(names=["card", "refund"]))
    dataset = dataset.cast_column("audio", datasets.Audio()).select([3, 0])

    results = run_sweep("tts=recorded", data=dataset, predict=lambda texts: [int("refund" in text) for text in texts])
    assert results.instances.query("level == 'dry'")["answer"].tolist() == ["refund", "card"]
    assert get_scores(results)["dry"] == 1


@pytest.mark.parametrize(
    ("overrides", "arguments", "message"),
    [
        (["model=gpt"], {"predict": str}, "both predict= and an override of model"),
        (["launcher=joblib"], {"predict": str}, "remove launcher="),
        (["cleaner=llm"], {"predict": str}, "model@corrector"),
        (["task.path=calls.csv"], {}, "both data= and an override of task.path"),
        (["task.limt=1"], {"predict": str}, "task.limt"),
        (["--unknown"], {}, "unrecognized arguments"),
        ([["task.limit=1"]], {}, "an override is a list"),
        ([], {"predict": "gpt"}, "predict is a str"),
    ],
)
def test_invalid_arguments_raise(frame, overrides, arguments, message):
    with pytest.raises(EndowError, match=message):
        run_sweep(*overrides, data=frame, **arguments)


def test_errors_name_a_table_by_its_parameter(frame):
    with pytest.raises(EndowError, match=r"^the data table has no column 'text'"):
        run_sweep(data=frame.rename(columns={"text": "utterance"}), predict=list)
