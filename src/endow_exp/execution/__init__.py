"""Cached, batched execution of stages, locally or on Ray. This package knows no domain type."""
