"""One module for each stage. `evaluation` runs them in order."""
