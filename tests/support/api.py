"""A chat server that injects faults and counts calls. Its completion is a function of the prompt."""

import contextlib
import json
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def make_completion_response(content, prompt="", finish="stop", model=None, **usage):
    usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": 3, **usage}
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content}}
    return 200, {"choices": [choice], "usage": usage, "model": model}, {}


def make_error_response(status, message="refused", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def make_deterministic_reply(prompt):
    words = prompt.split("Question:")[0].split()[-12:]
    start = zlib.crc32(prompt.encode()) % len(words)
    return " ".join(words[start : start + 3])


class TokenRateLimit:
    """A `fault` that enforces a token bucket. `minute` is the duration of a scaled minute, in seconds."""

    def __init__(self, tokens_per_minute, minute, header_names=("retry-after", "x-ratelimit")):
        self.capacity, self.refill_rate, self.header_names = tokens_per_minute, tokens_per_minute / minute, header_names
        self.available, self.update_time, self.rejection_count = tokens_per_minute, time.monotonic(), 0
        self.lock = threading.Lock()

    def __call__(self, prompt, count):
        required_tokens = len(prompt) // 4
        with self.lock:
            now = time.monotonic()
            self.available = min(self.capacity, self.available + (now - self.update_time) * self.refill_rate)
            self.update_time = now
            if required_tokens <= self.available:
                self.available -= required_tokens
                status, body, headers = make_completion_response("done", prompt)
            else:
                self.rejection_count += 1
                status, body, headers = make_error_response(429, code="rate_limit_exceeded")
                headers["retry-after"] = f"{max(0.001, (required_tokens - self.available) / self.refill_rate):.3f}"
            headers["x-ratelimit-limit-tokens"] = self.capacity
            headers["x-ratelimit-remaining-tokens"] = int(self.available)
            headers["x-ratelimit-reset-tokens"] = f"{(self.capacity - self.available) / self.refill_rate:.3f}s"
        return status, body, {name: value for name, value in headers.items() if name.startswith(self.header_names)}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send_response(200, {"data": []}, {})

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if "/audio/" in self.path:
            body, prompt = {}, data.decode("latin-1")
        else:
            body = json.loads(data)
            prompt = body["messages"][0]["content"]
        with self.server.lock:
            self.server.requests.append({"path": self.path, "headers": self.headers, "prompt": prompt, **body})
            count = len(self.server.requests)
        time.sleep(self.server.latency)
        response = self.server.fault(prompt, count)
        if not response:
            text = prompt if isinstance(prompt, str) else " ".join(part.get("text", "audio") for part in prompt)
            response = make_completion_response(make_deterministic_reply(text), text)
        self._send_response(*response)

    def _send_response(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with contextlib.suppress(OSError):  # the client has timed out
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class FaultyServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, latency=0.0, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency, self.requests, self.lock = latency, [], threading.Lock()
        self.fault = lambda prompt, count: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


@pytest.fixture
def api(monkeypatch):
    with FaultyServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
        server.shutdown()
