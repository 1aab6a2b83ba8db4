import pytest

from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats import read_transcript_directory


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).write_text(content)


def test_ids_are_stems_unless_a_file_holds_several_conversations(tmp_path):
    write_files(
        tmp_path,
        {
            "007.TXT": "hi",
            "a.b.wav.json": '{"text": "hi"}',
            "c.seglst.json": '[{"session_id": "other", "words": "hi"}]',
            "silent.ctm": "",
            "all.stm": "d 1 x 0 1 hi\ne 1 x 0 1 hi",
        },
    )
    transcripts = read_transcript_directory(tmp_path)
    assert list(transcripts) == ["007", "a.b", "c", "d", "e", "silent"]
    assert (transcripts["a.b"], transcripts["silent"]) == ([Segment("", "hi")], [])
    assert list(read_transcript_directory(tmp_path / "c.seglst.json")) == ["other"]


def test_hidden_files_audio_and_sidecars_are_ignored(tmp_path):
    ignored_names = ["._a.txt", "README.txt", "LICENSE", "b.wav", "a.wer_tag.json", "a.norm.json", "a.md5", "gold.csv"]
    write_files(tmp_path, dict.fromkeys(["a.txt", *ignored_names], "hi"))
    (tmp_path / "audio").mkdir()
    assert read_transcript_directory(tmp_path) == {"a": [Segment("", "hi")]}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.txt", "a.wav.txt"], r"a\.txt and .*a\.wav\.txt both hold conversation 'a'"),
        (["a.txt", "b.docx"], r"b\.docx is in an unknown"),
        (["a.wav"], "has no transcript file"),
    ],
)
def test_an_ambiguous_or_incomplete_directory_is_an_error(tmp_path, names, cause):
    write_files(tmp_path, dict.fromkeys(names, "hi"))
    with pytest.raises(EndowError, match=cause):
        read_transcript_directory(tmp_path)
