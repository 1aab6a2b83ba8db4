import sys
from pathlib import Path

import pytest

from endow_exp.cleaner.base import OracleCleaner, PromptedCleaner, TextCleaner
from endow_exp.config.component_loader import load_component
from endow_exp.core import hashing

PLUGIN_SOURCE = """
from dataclasses import dataclass
from pathlib import Path

from endow_exp.cleaner import TextCleaner
from endow_exp.core.hashing import compute_file_digest

class Plain:
    def __init__(self, **settings): ...
    def clean(self, texts): ...
    def rewrite(self, text): ...
    def choose(self, text): ...

class Cleaner(TextCleaner):
    def clean(self, texts): ...

@dataclass
class Subclass(Cleaner):
    data: object

@dataclass
class Typed(Cleaner):
    data: Path

class WithProvenance(Subclass):
    def provenance(self):
        return {"revision": compute_file_digest(Path(self.data))}

class WithLibrary(Cleaner):
    result_libraries = ("jiwer",)
"""


@pytest.fixture(autouse=True)
def plugin_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("identity_plugin.py").write_text(PLUGIN_SOURCE)
    Path("lexicon/en").mkdir(parents=True)
    Path("lexicon/en/terms.txt").write_text("sprocket")
    yield
    sys.modules.pop("identity_plugin", None)
    hashing.get_library_identity.cache_clear()


def build_plugin(class_name, **settings):
    return load_component("cleaner", {"_target_": f"identity_plugin.{class_name}", **settings})


@pytest.mark.parametrize(
    ("class_name", "data"),
    [
        ("Plain", "lexicon/en/terms.txt"),
        ("Plain", ["lexicon/en/terms.txt"]),
        ("Plain", {"en": [{"path": "lexicon/en/terms.txt"}]}),
        ("Plain", "lexicon"),
        ("Subclass", "lexicon/en/terms.txt"),
        ("Subclass", ["lexicon"]),
        ("Typed", "lexicon/en/terms.txt"),
    ],
)
def test_editing_data_file_changes_identity(class_name, data):
    original = hashing.compute_digest(build_plugin(class_name, data=data).cache_identity)
    assert hashing.compute_digest(build_plugin(class_name, data=data).cache_identity) == original
    Path("lexicon/en/terms.txt").write_text("derailleur")
    assert hashing.compute_digest(build_plugin(class_name, data=data).cache_identity) != original


def test_complete_identities_of_format_1_are_unchanged():
    code = [hashing.compute_file_digest(Path("identity_plugin.py"))]
    content_digest = hashing.compute_file_digest(Path("lexicon/en/terms.txt"))
    settings = {"separators": ["/", ".", "~5", ""], "words": {"lexikon": "lexicon"}, "cache_dir": "lexicon"}
    assert build_plugin("Plain", data="lexicon/en/terms.txt", **settings).cache_identity == {
        "_target_": "identity_plugin.Plain",
        "data": content_digest,
        "code": code,
        **settings,
    }
    assert build_plugin("WithProvenance", data="lexicon/en/terms.txt").cache_identity == {
        "component": "WithProvenance",
        "version": 1,
        "data": "lexicon/en/terms.txt",
        "revision": content_digest,
        "code": code,
    }


@pytest.mark.parametrize(("installed", "expected"), [("4.0.0", None), ("5.1.0", {"jiwer": "5.1.0"})])
def test_library_upgrade_changes_identity(monkeypatch, installed, expected):
    monkeypatch.setattr(hashing, "version", lambda name: installed)
    hashing.get_library_identity.cache_clear()
    assert build_plugin("WithLibrary").cache_identity.get("libraries") == expected


def test_helpers_named_rewrite_and_choose_do_not_change_cleaner_kind():
    cleaner = build_plugin("Plain")
    assert isinstance(cleaner, TextCleaner)
    assert not isinstance(cleaner, OracleCleaner | PromptedCleaner)
