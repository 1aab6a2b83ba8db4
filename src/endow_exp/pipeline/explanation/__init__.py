"""Connects `attribution` to a finished run: its stored transcripts and scores, and its task behind the cache."""
