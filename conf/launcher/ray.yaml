# @package _global_
# Jobs as Ray tasks, on the cluster that RAY_ADDRESS names or on this machine. Needs the ray extra.
defaults:
  - override /hydra/launcher: ray
hydra:
  mode: MULTIRUN
  launcher:
    ray:
      init:
        include_dashboard: false
        logging_level: error
        object_store_memory: null
      remote:
        num_cpus: 1
