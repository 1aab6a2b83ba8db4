"""The tables, sentences and page of an explanation."""
