"""A run that loses instances to noise, and helpers that open its HTML report in a browser."""

import contextlib
import csv

from support import EXAMPLES, FAKE_PIPELINE_ARGS
from support.api import make_completion_response

PAGE_TIMEOUT_MS = 120_000
PHONE_VIEWPORT = {"width": 390, "height": 800}
LAPTOP_VIEWPORT = {"width": 1280, "height": 800}


def run_noisy_job(endow, api, *overrides):
    """Run the example questions at 5 and -5 dB. The model answers correctly if the answer is in the transcript."""
    with (EXAMPLES / "questions.csv").open() as file:
        answers = {row["question"]: row["answer"] for row in csv.DictReader(file)}

    def answer_question(prompt, request_count):
        answer = next(answer for question, answer in answers.items() if question in prompt)
        return make_completion_response(answer if answer and answer in prompt else "something else", prompt)

    api.fault = answer_question
    task_args = ["task=qa", "task.path=examples/calls.csv", "task.questions=examples/questions.csv"]
    endow("run", *FAKE_PIPELINE_ARGS, *task_args, "task.limit=null", "model=gpt", "noise.snrs=[5,-5]", *overrides)


@contextlib.contextmanager
def open_report(browser, directory):
    """Yield the page of `directory`/results/report.html, and assert that it logged no error and fetched nothing."""
    page, errors, request_urls = browser.new_page(viewport=LAPTOP_VIEWPORT), [], []

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    page.set_default_timeout(PAGE_TIMEOUT_MS)
    page.on("console", record_console_error)
    page.on("pageerror", errors.append)
    page.on("request", lambda request: request_urls.append(request.url))
    with contextlib.closing(page):
        page.goto((directory / "results/report.html").as_uri())
        page.wait_for_function("() => [...document.querySelectorAll('.plot')].every(plot => plot.data)")
        yield page
    assert errors == []
    assert [url for url in request_urls if not url.startswith(("data:", "file:"))] == []


def resize_page(page, viewport):
    """Resize, and wait until each plot has the size of its container."""
    page.set_viewport_size(viewport)
    page.wait_for_function(
        """() => [...document.querySelectorAll('.plot')].every(plot => {
            const box = plot.querySelector('.main-svg').getBoundingClientRect();
            return Math.abs(box.width - plot.clientWidth) <= 1 && Math.abs(box.height - plot.clientHeight) <= 1;
        })"""
    )


def find_layout_faults(page):
    """Return the figures and tables that overlap, are cut off, or are wider than the window."""
    return page.evaluate(
        """() => {
            const blocks = [...document.querySelectorAll('figure, .scrollable, .instance')].filter(e => e.checkVisibility());
            const faults = blocks.filter(block => block.matches('figure') && block.scrollHeight > block.clientHeight + 1);
            const boxes = blocks.map(block => block.getBoundingClientRect());
            boxes.forEach((a, index) => {
                const overlaps = b => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
                if (a.right > innerWidth || boxes.slice(index + 1).some(overlaps)) faults.push(blocks[index]);
            });
            if (document.documentElement.scrollWidth > innerWidth) faults.push(document.body);
            return faults.map(element => element.outerHTML.slice(0, 120));
        }"""
    )
