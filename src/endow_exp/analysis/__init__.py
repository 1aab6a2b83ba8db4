"""Computes curves, confidence intervals, tables, figures and the report from stored runs."""
