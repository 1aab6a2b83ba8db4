"""Text processing: normalization, tagging, alignment, error rates, prompt templates and reply parsers."""
