"""The names of a run's artifacts. They are part of the stored format."""

RECORD = "record.json"
CONFIG = "config.yaml"
COMPLETIONS = "prompts_and_replies.jsonl"
PROMPT_PREFIXES = "prompt_starts.jsonl"

# Curve runs
TRANSCRIPTS = "transcripts.jsonl"
CLEANED_TRANSCRIPTS = "cleaned_transcripts.jsonl"
ERROR_RATES = "error_rates.jsonl"
SCORES = "scores.jsonl"
DIAGNOSTICS = "diagnostics.jsonl"
EXAMPLES = "examples.jsonl"
METADATA = "metadata.jsonl"
REFINEMENT_TABLES = {name: f"refinement_{name}" for name in (TRANSCRIPTS, ERROR_RATES, SCORES)}
"""For each table, the table with the same columns for the levels that refinement added."""
TERM_ERRORS = "term_errors.jsonl"
POINTS = "points.csv"
CURVE_FIGURE = "curve.png"
CLIP_DIRECTORY = "clips"

# Disfluency runs
TURNS = "turns.jsonl"
OUTPUTS = "outputs.jsonl"
