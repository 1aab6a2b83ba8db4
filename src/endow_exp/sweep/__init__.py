"""A command line's jobs: composed by Hydra, checked together, then run and logged one by one."""
