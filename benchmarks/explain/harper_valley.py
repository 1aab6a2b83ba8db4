"""A rule-based extractor of Harper Valley's fields, on the corpus's own machine transcripts."""

import argparse
import re
from pathlib import Path

import endow_exp
from benchmarks.explain import common

_DIGIT = "zero|oh|one|two|three|four|five|six|seven|eight|nine"
_NUMBER = rf"(?:{_DIGIT}|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred)"
_AMOUNT = rf"((?:a )?(?:{_NUMBER} (?:and )?)+dollars)"
_PATTERNS = {
    "amount": _AMOUNT,
    "balance": _AMOUNT,
    "time": rf"((?:{_NUMBER} )+[ap] ?m)",
    "phone": rf"((?:(?:{_DIGIT}) ){{9}}(?:{_DIGIT}))",
    "company": r"(\w+ (?:gas|electric))",
    "day": "((?:mon|tues|wednes|thurs|fri|satur|sun)day)",
    "card": "(credit|debit)",
    "account": "(checking|savings)",
    "source": "(?:source|from) .*?(checking|savings)",
    "destination": "(?:destination|to your) .*?(checking|savings)",
}
"""Addresses have no rule, so they score 0 on every transcript."""


def extract_fields(transcripts: list[str]) -> list[dict[str, str]]:
    """Return the first match of each field's pattern."""
    results = []
    for transcript in transcripts:
        text = " ".join(re.sub(r"^\w+: ", "", transcript.lower(), flags=re.MULTILINE).split())
        matches = {name: re.search(rf"\b{pattern}\b", text) for name, pattern in _PATTERNS.items()}
        results.append({name: match[1] for name, match in matches.items() if match})
    return results


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("directory", type=Path, help="the corpus's data directory")
arguments = parser.parse_args()

job_arguments = [
    "task=harper_valley_fields",
    f"task.path={arguments.directory}",
    "asr=given",
    "language.spacy_model=null",
]
endow_exp.run_sweep(*job_arguments, predict=extract_fields)
record = common.explain_splits(extract_fields).record
common.measure_cleaners(job_arguments, extract_fields, record, common.write_selected_terms(record))
