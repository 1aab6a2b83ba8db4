"""The report's verdicts, plots and layout, in a browser."""

import csv

import pandas as pd
from support import PRECOMPUTED_TRANSCRIPT_ARGS
from support.api import make_completion_response
from support.report import LAPTOP_VIEWPORT, PHONE_VIEWPORT, find_layout_faults, open_report, resize_page, run_noisy_job

import endow_exp
from endow_exp.analysis.charts.panels import plot_models

LONG_VENDOR_NAME = "Northern Speech Cloud enhanced telephony model with speaker labels, release 2026-11"
FILLER = " ".join(f"filler{index}" for index in range(150))


def write_vendor_file(path):
    """The vendor with the long name has the higher WER, but never changes the word that decides the label."""
    rows = [["text", "label", "region", "asr:alder", f"asr:{LONG_VENDOR_NAME}"]]
    for index in range(300):
        label, region = ("refund", "cancel")[index % 2], ("north", "south", "west")[index % 3]
        start = f"{FILLER} I want to" if index == 0 else f"caller {index} says I want to"
        alder_word = "mumble" if region == "north" else label
        rows.append([f"{start} {label}", label, region, f"{start} {alder_word}", f"well then {start} {label}"])
    with path.open("w") as file:
        csv.writer(file).writerows(rows)


def test_vendor_report_opens_with_a_verdict_for_each_vendor(endow, api, browser, working_directory):
    from matplotlib.figure import Figure

    write_vendor_file(working_directory / "vendors.csv")
    api.fault = lambda prompt, request_count: make_completion_response(
        "refund" if "want to refund" in prompt else "cancel" if "want to cancel" in prompt else "unsure", prompt
    )
    endow("run", "task=classify", "task.path=vendors.csv", "asr=given", "model=gpt", "language.spacy_model=null")
    endow("analyze", "--loss", "0.025", "--slice", "region")
    with open_report(browser, working_directory) as page:
        rows = page.locator(".verdicts tbody tr")
        shown = dict(zip(rows.locator("th").all_inner_texts(), rows.locator(".verdict").all_inner_texts(), strict=True))
        stored = pd.read_csv("results/systems.csv")
        assert shown == dict(zip(stored["system"], stored["verdict"], strict=True))
        assert shown == {"alder": "fail", LONG_VENDOR_NAME: "pass"}
        for selector in (".verdicts", ".decision-chart"):
            box = page.locator(selector).bounding_box()
            assert box["y"] + box["height"] < LAPTOP_VIEWPORT["height"]

        threshold_x = page.locator(".decision-chart .threshold").first.bounding_box()["x"]
        failed_bar, passed_bar = (
            page.locator(f".decision-chart .{name} .bar").bounding_box() for name in ("fail", "pass")
        )
        assert passed_bar["x"] + passed_bar["width"] <= threshold_x + 1 < failed_bar["x"]
        assert "allowed loss, 2.5%" in page.inner_text(".decision-chart")
        assert page.locator(".js-line").count() == 0
        assert "north (n = 100, differs from the rest)" in page.inner_text(".slices figure:visible")

        page.select_option("select.level", "alder")
        long_instance = page.locator(".instance", has_text="filler0")
        assert long_instance.locator("del").all_inner_texts() == ["refund"]
        assert long_instance.locator("ins").all_inner_texts() == ["mumble"]
        assert "filler70" not in long_instance.inner_text()

        resize_page(page, PHONE_VIEWPORT)
        assert find_layout_faults(page) == []
        for label in page.get_by_text(LONG_VENDOR_NAME, exact=True).filter(visible=True).all():
            assert label.evaluate("element => element.scrollWidth <= element.clientWidth + 1")

    assert {"verdicts", "scores", "slices1"} <= {path.stem for path in working_directory.glob("results/figures/*.png")}
    axes = Figure().add_subplot()
    plot_models(endow_exp.load_results().studies[0], "accuracy", axes)
    assert [line for line in axes.lines if len(set(line.get_ydata())) > 1] == []


def test_layout_holds_after_switching_the_model_and_resizing(endow, api, browser, working_directory):
    sweep_args = ["model=gpt", "model.name=first,second", "cleaner=nouns,ents"]
    endow("run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, *sweep_args)
    (working_directory / "results").mkdir()
    endow_exp.load_results().write_report(working_directory / "results")
    with open_report(browser, working_directory) as page:
        for view, viewport in (("1", PHONE_VIEWPORT), ("-1", LAPTOP_VIEWPORT), ("0", PHONE_VIEWPORT)):
            page.select_option("select.view", view)
            resize_page(page, viewport)
            assert find_layout_faults(page) == []
            assert page.locator(".ranking:visible").count() == (view != "-1")
        ranking = page.inner_text(".ranking:visible")
        assert "Cleaning-effectiveness score (CES)" in ranking
        assert "Bonferroni-corrected for 3 comparisons" in ranking


def test_noise_report_draws_the_allowed_loss_and_has_audio_for_each_instance(endow, api, browser, working_directory):
    run_noisy_job(endow, api)
    (working_directory / "results").mkdir()
    endow_exp.load_results().write_report(working_directory / "results")
    with open_report(browser, working_directory) as page:
        assert page.locator(".verdicts th[scope=row]").all_inner_texts() == ["dry", "5dB", "-5dB"]
        decision_plot = page.locator(".decision-chart .plot")
        assert decision_plot.evaluate("plot => plot.layout.shapes.map(shape => shape.y0)") == [5]
        assert decision_plot.evaluate("plot => plot.layout.xaxis.ticktext") == ["dry", "5dB", "-5dB"]
        assert "Noise-toleration point" in page.inner_text(".study")

        page.select_option("select.level", "-5dB")
        assert page.locator(".instance").count() > 3
        assert page.locator(".instance", has_not=page.locator("audio")).count() == 0

        resize_page(page, PHONE_VIEWPORT)
        table = page.locator("[data-metric]:visible .scrollable")
        table.evaluate("element => { element.scrollLeft = element.scrollWidth; }")
        assert table.locator("th[scope=row]").first.bounding_box()["x"] >= table.bounding_box()["x"]
