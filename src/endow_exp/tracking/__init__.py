"""Logs runs to MLflow and finds them again. No other package imports MLflow."""
