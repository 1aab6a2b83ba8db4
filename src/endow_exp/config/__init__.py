"""From command-line arguments to validated jobs: Hydra composition, the typed config and component loading."""
