import subprocess

import pytest
from support import SHARED
from support.harper_valley import write_harper_valley
from support.tasks import load_task_and_metric

from endow_exp.core.errors import EndowError
from endow_exp.tts.recorded import RecordedAudio


def load_dataset(*overrides, task="harper_valley"):
    return load_task_and_metric(f"task={task}", *overrides)[0].dataset


@pytest.fixture
def local_source(tmp_path, monkeypatch):
    """The overrides that replace upstream with a local repository, which `git upload-pack` serves."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    repository = tmp_path / "upstream"
    write_harper_valley(repository / "data")

    def run_git(*arguments):
        return subprocess.run(["git", "-C", repository, *arguments], check=True, capture_output=True, text=True).stdout

    run_git("init")
    run_git("config", "uploadpack.allowFilter", "true")
    run_git("add", ".")
    run_git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Add data")
    commit = run_git("rev-parse", "HEAD").strip()
    run_git("rm", "-r", "data/metadata")
    run_git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Remove metadata")
    return f"task.source.repository='{repository.as_uri()}'", f"task.source.commit='{commit}'"


def test_audio_is_downloaded_only_for_the_selected_recorded_calls(tmp_path, local_source):
    assert len(load_dataset(*local_source).conversations) == 2
    assert not list((tmp_path / "cache").rglob("*.wav"))
    assert sum(path.stat().st_size for path in (tmp_path / "cache").rglob("*.pack")) < 10_000
    dataset = load_dataset(*local_source, "tts=recorded", "task.limit=1")
    assert [path.stem for path in (tmp_path / "cache").rglob("*.wav")] == [dataset.conversations[0].id] * 2
    RecordedAudio().check_dataset(dataset)
    (tmp_path / "upstream").rename(tmp_path / "offline")
    assert load_dataset(*local_source, "tts=recorded", "task.limit=1") == dataset


def test_a_failed_download_names_the_remedy_and_can_be_repeated(tmp_path, local_source):
    (tmp_path / "upstream").rename(tmp_path / "offline")
    with pytest.raises(EndowError, match=r"cannot download .* set task\.path to your copy"):
        load_dataset(*local_source)
    (tmp_path / "offline").rename(tmp_path / "upstream")
    assert len(load_dataset(*local_source).conversations) == 2


def test_recorded_and_synthesized_audio_can_select_the_same_calls(tmp_path):
    write_harper_valley(tmp_path, recorded_calls=["call2"])
    with pytest.raises(EndowError, match=r"call call1; set task\.audio_only=true"):
        load_dataset(f"task.path={tmp_path}", "tts=recorded")
    recorded, synthesized = (
        load_dataset(f"task.path={tmp_path}", "task.audio_only=true", f"tts={tts}") for tts in ("recorded", "piper")
    )
    assert recorded.digest == synthesized.digest
    assert [utterance.precomputed_transcripts["machine"] for utterance in recorded.utterances] == [
        "pay fourteen dollars",
        "by",
    ]


@pytest.mark.shared
def test_every_real_gold_value_is_valid_for_its_field():
    path = f"task.path={SHARED / 'data/harper-valley'}"
    task, _ = load_task_and_metric("task=harper_valley_fields", path)
    assert (len(task.dataset.conversations), len(task.dataset.instances)) == (425, 788)
    assert all(
        task.matcher.is_valid(task.definitions[item.query].type, item.references[0]) for item in task.dataset.instances
    )
    assert len(load_dataset(path, task="harper_valley_tools").instances) == 500
