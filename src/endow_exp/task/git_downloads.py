"""Downloads selected files of a pinned commit from a Git repository that is too large to download whole."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest
from endow_exp.core.paths import get_download_directory

_STALL_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class SparseCheckout:
    """A partial clone in the download directory. The commit hash verifies the content of every file."""

    repository: str
    commit: str

    @property
    def directory(self) -> Path:
        return get_download_directory() / "data" / compute_digest(self.repository, self.commit)

    def download_paths(self, paths: Sequence[str]) -> None:
        """Add the files or directories `paths`, relative to the repository root, unless they are already complete."""
        self.directory.mkdir(parents=True, exist_ok=True)
        manifest = self.directory / ".downloaded"
        with FileLock(f"{self.directory}.lock"):
            completed_paths = set(manifest.read_text().splitlines()) if manifest.exists() else set()
            if completed_paths.issuperset(paths):
                return
            if not shutil.which("git"):
                raise EndowError(f"downloading {self.repository} needs git; install it, or set task.path to your copy")
            if sys.stderr.isatty():
                print(f"Downloading from {self.repository}", file=sys.stderr)
            if not completed_paths:
                self._fetch_commit()
            all_paths = sorted(completed_paths.union(paths))
            patterns = "".join(f"/{path}\n" for path in all_paths)
            self._run_git("sparse-checkout", "set", "--no-cone", "--stdin", standard_input=patterns)
            self._run_git("checkout", "--force", "--detach", self.commit, "--")
            manifest.write_text("\n".join(all_paths))

    def _fetch_commit(self) -> None:
        self._run_git("init")
        self._run_git("config", "--", "remote.origin.url", self.repository)
        self._run_git("fetch", "--depth=1", "--filter=blob:none", "--", "origin", self.commit)

    def _run_git(self, *arguments: str, standard_input: str = "") -> None:
        environment = os.environ | {
            "GIT_DIR": str(self.directory / ".git"),
            "GIT_WORK_TREE": str(self.directory),
            "GIT_INDEX_FILE": str(self.directory / ".git" / "index"),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_HTTP_LOW_SPEED_LIMIT": "1",
            "GIT_HTTP_LOW_SPEED_TIME": str(_STALL_TIMEOUT_SECONDS),
        }
        result = subprocess.run(
            ["git", *arguments],
            cwd=self.directory,
            env=environment,
            input=standard_input,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode:
            cause = " ".join(result.stderr.split())[:120]
            raise EndowError(
                f"cannot download {self.repository} ({cause}); "
                "check the network connection, or set task.path to your copy"
            )
