"""Time and peak memory of aligning a hypothesis to a whole conversation."""

import random
import time

from benchmarks.measurement import DATA, print_header, print_row, run_in_subprocess
from endow_exp.core.transcript import Segment
from endow_exp.text.conversation_alignment import align_conversation
from endow_exp.text.standalone_normalization import normalize_text
from endow_exp.transcript_formats import read_transcript_directory

WORDS_PER_MINUTE = 170
WORDS_PER_TURN = 20
ERROR_RATE = 0.15


def build_call(words, minutes, overlap_seconds, seed):
    """Random turns of Earnings-21 text, and an unsegmented hypothesis with `ERROR_RATE` of the words altered."""
    generator = random.Random(seed)
    turn_seconds = 60 * WORDS_PER_TURN / WORDS_PER_MINUTE
    reference, hypothesis_words = [], []
    for index in range(minutes * WORDS_PER_MINUTE // WORDS_PER_TURN):
        offset = generator.randrange(len(words) - WORDS_PER_TURN)
        turn = words[offset : offset + WORDS_PER_TURN]
        end = (index + 1) * turn_seconds + overlap_seconds
        reference.append(Segment("AB"[index % 2], " ".join(turn), index * turn_seconds, end))
        for word in turn:
            is_error = generator.random() < ERROR_RATE
            hypothesis_words += generator.choices(words, k=generator.randint(0, 2)) if is_error else [word]
    return reference, [Segment("", " ".join(hypothesis_words))]


def measure_alignment(call_count, minutes, overlap_seconds):
    """CPU seconds, without loading the normalizer."""
    transcripts = read_transcript_directory(DATA / "earnings21/reference")
    words = [word for segments in transcripts.values() for segment in segments for word in segment.text.split()]
    calls = [build_call(words, minutes, overlap_seconds, seed) for seed in range(call_count)]
    normalize_text("Load 1 normalizer.")
    start = time.process_time()
    for reference, hypothesis in calls:
        align_conversation(reference, hypothesis, normalize_text)
    return time.process_time() - start


if __name__ == "__main__":
    print_header("Input", "CPU seconds", "Peak GB")
    for name, overlap_seconds in [("no overlap", 0), ("every turn overlaps", 1)]:
        seconds, peak_memory = run_in_subprocess(measure_alignment, 1, 120, overlap_seconds)
        print_row(f"One two-hour call, {name}", seconds, peak_memory)
    durations = []
    for call_count in (4, 40):
        seconds, peak_memory = run_in_subprocess(measure_alignment, call_count, 10, 1)
        print_row(f"{call_count} ten-minute calls", seconds, peak_memory)
        durations.append(seconds)
    print(f"\nTen times the calls take {durations[1] / durations[0]:.1f} times as long.")
