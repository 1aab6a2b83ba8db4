"""QMSum's 49 conditions through cache, WER, cleaners, ROUGE and MLflow, with fakes for the three models."""

import json
import tempfile
from pathlib import Path

from benchmarks.measurement import CLEANERS, DATA, ENDOW, FAKE_CONFIG_ARGS, print_header, print_row, time_command

FAKE_PIPELINE_ARGS = [*FAKE_CONFIG_ARGS, "+experiment=fake"]


def count_words(file):
    return sum(len(turn["content"].split()) for turn in json.loads(file.read_bytes())["meeting_transcripts"])


def main():
    by_length = sorted((DATA / "qmsum/test").glob("*.json"), key=count_words)
    print_header("Meetings", "Words", "Seconds", "Peak GB")
    # Three meetings spread over the lengths have about a tenth of all the words.
    for files in (by_length[7::12], by_length):
        with tempfile.TemporaryDirectory() as directory:
            for file in files:
                Path(directory, file.name).symlink_to(file)
            sweep = ["-m", *FAKE_PIPELINE_ARGS, "task=qmsum", "task.path=.", f"cleaner={','.join(CLEANERS)}"]
            print_row(
                len(files), sum(map(count_words, files)), *time_command(ENDOW, "run", *sweep, directory=directory)
            )


if __name__ == "__main__":
    main()
