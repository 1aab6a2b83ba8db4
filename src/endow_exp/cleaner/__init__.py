"""Cleaners: oracle repairs that use the reference, and deployable corrections that do not."""

from endow_exp.cleaner.base import OracleCleaner, PromptedCleaner, ReferenceCleaner, TextCleaner
from endow_exp.core.generation import ModelClient, Prompt
from endow_exp.text.alignment import Edit

__all__ = ["Edit", "ModelClient", "OracleCleaner", "Prompt", "PromptedCleaner", "ReferenceCleaner", "TextCleaner"]
