# @package _global_
# Submitit's local executor: every job at once on this machine, to try a Slurm sweep.
defaults:
  - override /hydra/launcher: submitit_local
hydra:
  mode: MULTIRUN
  launcher:
    timeout_min: 1440
