import functools
import hashlib
import json
import shutil
import threading
import zipfile
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
from support import SHARED

from endow_exp.task.downloads import download_dataset

DATA_DIRECTORY = SHARED / "data"
MEETING = {
    "meeting_transcripts": [{"speaker": "A", "content": "Hello {vocalsound} there ."}],
    "general_query_list": [{"query": "Summarize.", "answer": "A greeting."}],
    "specific_query_list": [],
}


def load_conversations(endow, *overrides):
    return [json.loads(line) for line in endow("data", *overrides).out.splitlines()]


def count_conversations_and_instances(conversations):
    return len(conversations), sum(len(conversation["instances"]) for conversation in conversations)


def count_utterances(conversations):
    return sum(len(conversation["utterances"]) for conversation in conversations)


class FileServer(NamedTuple):
    directory: Path
    url: str

    @property
    def override(self):
        return f"task.source.url={self.url}"


@pytest.fixture
def file_server(tmp_path, monkeypatch):
    """Serves a directory over HTTP, in place of a dataset's upstream repository."""
    monkeypatch.setattr("endow_exp.task.downloads.get_download_directory", lambda: tmp_path / "downloads")
    directory = tmp_path / "served"
    directory.mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield FileServer(directory, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.mark.shared
def test_qmsum_local_json_equals_downloaded_json_lines(endow, file_server):
    shutil.copy(DATA_DIRECTORY / "qmsum/test.jsonl", file_server.directory)
    meetings = load_conversations(endow, "task=qmsum", f"task.path={DATA_DIRECTORY}/qmsum/test")
    assert count_conversations_and_instances(meetings) == (35, 281)
    assert count_utterances(meetings) == 20_718  # the paper's mean of 592
    assert meetings == load_conversations(endow, "task=qmsum", file_server.override)


@pytest.mark.shared
def test_mrda_has_the_papers_labels(endow, file_server):
    shutil.copytree(DATA_DIRECTORY / "mrda/test", file_server.directory, dirs_exist_ok=True)
    meetings = load_conversations(endow, "task=mrda", file_server.override)
    labels = Counter(instance["golds"][0] for meeting in meetings for instance in meeting["instances"])
    assert count_conversations_and_instances(meetings) == (12, 1200)
    assert labels == {
        "s": 744,
        "fh": 122,
        "b": 112,
        "qy": 86,
        "fg": 38,
        "%": 31,
        "qw": 29,
        "h": 15,
        "qrr": 9,
        "qr": 7,
        "qh": 6,
        "qo": 1,
    }


@pytest.mark.shared
def test_qaconv_archive_matches_its_checksum_and_the_papers_counts(endow, file_server):
    shutil.copy(DATA_DIRECTORY / "qaconv/QAConv-V1.1.zip", file_server.directory)
    conversations = load_conversations(endow, "task=qaconv", file_server.override)
    assert count_conversations_and_instances(conversations) == (505, 2083)
    assert sum(not instance["golds"] for item in conversations for instance in item["instances"]) == 112
    assert count_utterances(conversations) == 52_276  # the paper's mean of 104
    lengths = [len(conversation["utterances"]) for conversation in conversations]
    assert (min(lengths), max(lengths)) == (5, 585)


@pytest.mark.shared
def test_qaconv_is_read_from_a_directory(endow):
    assert (
        count_conversations_and_instances(
            load_conversations(endow, "task=qaconv", f"task.path={DATA_DIRECTORY}/qaconv/court")
        )[0]
        == 124
    )


def test_qaconv_files_are_found_at_any_depth_of_the_zip(endow, file_server):
    question = {"id": "q", "article_full_id": ["court-1"], "question": "Who?", "answers": ["Ann"]}
    with zipfile.ZipFile(file_server.directory / "QAConv-V1.1.zip", "w") as archive:
        archive.writestr("any/tst.json", json.dumps([question, {**question, "article_full_id": ["slack-1"]}]))
        archive.writestr("other/article_full.json", json.dumps({"court-1": [{"speaker": "J", "text": "Ann did."}]}))
    assert count_conversations_and_instances(
        load_conversations(endow, "task=qaconv", f"task.path={file_server.directory}")
    ) == (1, 1)


def test_download_with_a_wrong_checksum_is_rejected(endow, file_server):
    (file_server.directory / "test.jsonl").write_text(json.dumps(MEETING))
    endow("data", "task=qmsum", file_server.override, fails="does not match its checksum")


def test_file_is_downloaded_once(file_server):
    served_file = file_server.directory / "meeting.json"
    served_file.write_text(json.dumps(MEETING))
    checksums = {"meeting.json": hashlib.sha256(served_file.read_bytes()).hexdigest()}
    directory = download_dataset(file_server.url, checksums)
    served_file.unlink()
    assert download_dataset(file_server.url, checksums) == directory
    assert [file.name for file in directory.iterdir()] == ["meeting.json"]
    assert json.loads((directory / "meeting.json").read_text()) == MEETING


def test_qmsum_annotations_are_stripped(endow, working_directory):
    (working_directory / "meeting.json").write_text(json.dumps(MEETING))
    (meeting,) = load_conversations(endow, "task=qmsum", "task.path=meeting.json")
    assert meeting["utterances"] == [{"speaker": "A", "text": "Hello there ."}]


def test_file_with_another_schema_is_reported(endow, working_directory):
    (working_directory / "list.json").write_text("[1]")
    endow("data", "task=qmsum", "task.path=list.json", fails="list.json is not in QMSum's layout")
