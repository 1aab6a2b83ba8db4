"""`endow ui`."""

import re
import socket

from support import PRECOMPUTED_TRANSCRIPT_ARGS
from support.report import PAGE_TIMEOUT_MS
from support.servers import PROGRAMS, find_free_port, run_server


def test_printed_link_opens_on_the_runs_and_leads_to_their_artifacts(endow, api, browser, working_directory):
    endow("run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "cleaner=nouns,ents")
    port, log_path = find_free_port(), working_directory / "ui.log"
    with run_server([PROGRAMS / "endow", "ui", "--port", str(port)], port, log_path):
        page = browser.new_page()
        page.set_default_timeout(PAGE_TIMEOUT_MS)
        page.route(lambda url: not url.startswith(f"http://127.0.0.1:{port}"), lambda route: route.abort())
        page.goto(re.search(r"http://\S+", log_path.read_text())[0])
        page.get_by_role("link", name="ents · gpt · qa").wait_for()
        page.get_by_role("link", name="nouns · gpt · qa").click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("points.csv").first.wait_for()
        assert "prompts_and_replies.jsonl" in page.inner_text("body")


def test_busy_or_invalid_port_names_the_option(endow):
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        port = server_socket.getsockname()[1]
        result = endow("ui", "--port", port, fails="choose another with --port")
    assert f"port {port}" in result.err
    assert "http" not in result.out
    endow("ui", "--port", 70000, fails="--port is 70000")
