"""The figures of docs/explain.md. Each module takes the directory of its dataset."""
