"""Real prompts and clips. They are kept as files, so that a GPU machine needs neither the datasets nor a voice."""

import json

from benchmarks.measurement import DATA
from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.core import audio
from endow_exp.core.generation import Prompt
from endow_exp.core.paths import get_download_directory

INPUT_DIRECTORY = get_download_directory() / "benchmarks" / "gpu"
_TASKS = {
    "QMSum": ("qmsum", "qmsum/test", 256),
    "QAConv": ("qaconv", "qaconv/court", 256),
    "MRDA": ("mrda", "mrda/test", 1024),
}


def load_prompts():
    """By task. Untrained weights never stop, so each reply is cut at the task's usual length."""
    prompts_by_task = json.loads((_prepare_inputs() / "prompts.json").read_bytes())
    return {
        task: [Prompt(prefix, suffix, typical_tokens) for prefix, suffix, _, typical_tokens, _ in rows]
        for task, rows in prompts_by_task.items()
    }


def load_clips():
    return [audio.read_audio(path) for path in sorted(_prepare_inputs().glob("*.flac"))]


def _prepare_inputs():
    if not (INPUT_DIRECTORY / "prompts.json").exists():
        from benchmarks.clips import synthesize_clips
        from benchmarks.llm import collect_prompts

        INPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        for index, clip in enumerate(synthesize_clips(64)[1]):
            (INPUT_DIRECTORY / f"{index:02}.flac").write_bytes(clip.resample(SAMPLING_RATE).encode("FLAC"))
        prompts_by_task = {
            name: sorted(collect_prompts(f"task={task}", f"task.path={DATA / path}"))[:count]
            for name, (task, path, count) in _TASKS.items()
        }
        (INPUT_DIRECTORY / "prompts.json").write_text(json.dumps(prompts_by_task))
    return INPUT_DIRECTORY
