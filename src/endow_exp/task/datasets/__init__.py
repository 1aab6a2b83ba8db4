"""Tasks bound to a dataset format: the papers' corpora and users' tables."""
