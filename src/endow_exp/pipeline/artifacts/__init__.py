"""Builds the record and the rows that an evaluation stores with its run, and passes them to `RunWriter`."""
