"""Locations in the user's cache directory."""

from pathlib import Path

import platformdirs


def get_user_cache_directory() -> Path:
    return platformdirs.user_cache_path("endow")


def get_download_directory() -> Path:
    return get_user_cache_directory() / "downloads"
