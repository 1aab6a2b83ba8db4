# @package _global_
# Jobs as a Slurm array. Needs the slurm extra and the shared PostgreSQL cache of docs/scaling.md.
defaults:
  - override /hydra/launcher: submitit_slurm
hydra:
  mode: MULTIRUN
  launcher:
    timeout_min: 1440
    cpus_per_task: 8
    gpus_per_node: 1
    mem_gb: 48
    array_parallelism: 8
