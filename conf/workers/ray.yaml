# Each job spreads TTS, ASR and local models over a Ray cluster. Needs the ray extra.
_target_: endow_exp.execution.ray_backend.RayBackend
address: auto
cpus: 1 # for each worker
gpus: null # for each worker; null means 1 if the cluster has GPUs
count: null # null means as many as fit
