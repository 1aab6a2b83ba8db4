"""Writes the files that the docs show or name."""

import re

import numpy as np
import soundfile

from support import ROOT

_PLUGIN_FILE = re.compile(r"```(?:python|yaml)\n# (plugins/\S+)\n(.*?)```", re.DOTALL)


def write_plugin_examples(directory):
    """Write each code block of docs/plugins.md to the path in its first line, and the data of its task."""
    for relative_path, content in _PLUGIN_FILE.findall((ROOT / "docs/plugins.md").read_text(encoding="utf-8")):
        path = directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    (directory / "topics.txt").write_text("billing: I have a billing question.\ndelivery: Where is my parcel?\n")


def write_recordings_example(directory):
    """Write the table of docs/own-data/recordings.md, and white noise for each audio file of that page."""
    page = (ROOT / "docs/own-data/recordings.md").read_text(encoding="utf-8")
    (directory / "recordings.csv").write_text(re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    (directory / "calls").mkdir()
    rng = np.random.default_rng(0)
    for relative_path in ("calls/first.wav", "calls/second.mp3", "cafe.ogg"):
        soundfile.write(directory / relative_path, rng.normal(0, 0.1, 3 * 16000), 16000)
