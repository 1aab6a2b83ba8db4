"""Runs the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys

BENCHMARKS = (
    "asr",
    "llm",
    "cleaners",
    "sweep",
    "overhead",
    "scale",
    "api",
    "coverage",
    "loss_wer_coverage",
    "verdicts",
    "word_accuracy",
    "microbenchmarks",
    "targets",
    "normalization",
    "alignment",
)

for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
