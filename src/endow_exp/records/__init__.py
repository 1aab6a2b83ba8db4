"""The stored form of a run: its schema, artifact names, reader, writer and migrations."""
