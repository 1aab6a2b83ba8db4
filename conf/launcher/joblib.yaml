# @package _global_
# Parallel jobs on this machine. Needs the joblib extra.
defaults:
  - override /hydra/launcher: joblib
hydra:
  mode: MULTIRUN
  launcher:
    n_jobs: 2 # each holds its own copy of the weights
