"""Attributes a task's loss to single ASR errors, by scoring partly repaired transcripts.

`explanation.explain_loss` is the entry point. Its only view of the task is a `cases.ScoreFunction`.
"""
