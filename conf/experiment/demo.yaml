# @package _global_
# The sample task in a few minutes on a CPU: two cleaners, fewer levels and rooms, and Flan-T5 small.
noise:
  snrs: [0, -4, -8]
  rooms: 8
refinement:
  max_levels: 2
model:
  name: google/flan-t5-small
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      cleaner: nouns,ents
