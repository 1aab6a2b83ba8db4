"""What model-backed components share: checkpoints, devices, CPU kernels and the API client."""
