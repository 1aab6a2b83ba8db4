"""A TF-IDF classifier on banking77's test set: Piper, whisper-tiny.en, 5 dB."""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import endow_exp
from benchmarks.explain import common

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("directory", type=Path, help="has train.csv and test.csv")
parser.add_argument("--transcripts", type=Path, help="a table of text, label and asr:5dB, in place of TTS and ASR")
arguments = parser.parse_args()

train = pd.read_csv(arguments.directory / "train.csv")
classifier = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(alpha=0.1, max_iter=60))
classifier.fit(train["text"], train["category"])

job_arguments = ["task=classify", "language.spacy_model=null"]
if arguments.transcripts:
    job_arguments += [f"task.path={arguments.transcripts}", "asr=given"]
else:
    job_arguments += [f"task.path={arguments.directory / 'test.csv'}", "task.columns.label=category"]
    job_arguments += ["asr=whisper_tiny", "asr.window=speech", "noise.snrs=[5]", "normalizer=paper"]
endow_exp.run_sweep(*job_arguments, predict=classifier.predict)
baseline = common.get_latest_run()
record = common.explain_splits(classifier.predict, "5dB").record
terms_path = common.write_selected_terms(record)
common.measure_cleaners(job_arguments, classifier.predict, record, terms_path)
if not arguments.transcripts:
    endow_exp.run_sweep(*job_arguments, f"asr.hotwords={terms_path}", predict=classifier.predict)
    common.print_held_out_gain("asr.hotwords", record, baseline, common.get_latest_run())
