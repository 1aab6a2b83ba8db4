"""Throughput against a local server: with 100 ms of latency, and with a token rate limit."""

import tempfile
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measurement import print_header, print_row, time_call
from endow_exp.cache.store import Store
from endow_exp.core.generation import Completion, Prompt
from endow_exp.execution.executor import CachingExecutor
from endow_exp.model.openai_chat import OpenAIChat
from endow_exp.pipeline.generation import CachedModelClient

TOKENS_PER_MINUTE = 200_000
SCALED_MINUTE_SECONDS = 2
PROMPT_COUNT = 128
PROMPT_TOKENS = 13_000


def run_server(addresses, header_names):
    import sys
    import time

    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.api import FaultyServer, TokenRateLimit

    server = FaultyServer(latency=0.1)
    if header_names is not None:
        server.latency = 2 * SCALED_MINUTE_SECONDS / 60
        server.fault = TokenRateLimit(TOKENS_PER_MINUTE, SCALED_MINUTE_SECONDS, header_names)
    addresses.put(server.url)
    time.sleep(600)


def start_server(header_names=None):
    spawn_context = get_context("spawn")
    addresses = spawn_context.Queue()
    spawn_context.Process(target=run_server, args=(addresses, header_names), daemon=True).start()
    return addresses.get()


def measure_rate_limit_utilization(header_names):
    """The shortest time that the limit allows, given a full bucket at the start, over the measured time."""
    chat = OpenAIChat(name="served", base_url=start_server(header_names), context=128_000)
    list(chat.reply([Prompt("", "warm up", 5)]))
    seconds, completions = time_call(list, chat.reply([Prompt("", "abc " * PROMPT_TOKENS, 5)] * PROMPT_COUNT))
    finished_count = sum(isinstance(reply, Completion) for reply in completions)
    minimum_seconds = (finished_count * PROMPT_TOKENS / TOKENS_PER_MINUTE - 1) * SCALED_MINUTE_SECONDS
    return finished_count, minimum_seconds / seconds


def measure_seconds_per_call(url, concurrency, call_count):
    with tempfile.TemporaryDirectory() as directory:
        chat = OpenAIChat(name="served", base_url=url, context=4096, concurrency=concurrency)
        model = CachedModelClient(chat, CachingExecutor(Store(Path(directory))))
        model.generate_completions([Prompt("", "warm up", 5)])
        return (
            time_call(model.generate_completions, [Prompt("", f"prompt {index}", 5) for index in range(call_count)])[0]
            / call_count
        )


def main():
    url = start_server()
    serial_seconds, concurrent_seconds = measure_seconds_per_call(url, 1, 50), measure_seconds_per_call(url, 32, 1024)
    print_header("Requests a second, one at a time", "32 at a time", "Ratio")
    print_row(1 / serial_seconds, 1 / concurrent_seconds, f"{serial_seconds / concurrent_seconds:.1f}x")
    print_header("Rate limit headers", f"Finished, of {PROMPT_COUNT}", "Share of the limit")
    for header_names in (("retry-after",), ("retry-after", "x-ratelimit")):
        finished_count, utilization = measure_rate_limit_utilization(header_names)
        print_row(", ".join(header_names), str(finished_count), f"{utilization:.0%}")


if __name__ == "__main__":
    main()
