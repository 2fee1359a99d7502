"""One whole report, written by the command with no display, and opened in a browser."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from tests.report.looking import SMALL

NAMES = ["<b>", "$x$, été"]
CONFIG = SMALL | {
    "name": "<script>alert(1)</script>",
    "descent": {"share": 0.5},
    "record.tables": ["all", "abundances"],
    "climate.events": [{"round": 15, "duration": 2, "shift": 0.3}],
    "introductions": [{"name": "a/b & c", "diet": "herbivore", "body_size": 3, "round": 5, "count": 4}],
    "scenarios": {NAMES[0]: {}, NAMES[1]: {"climate.mean": 0.2}},
}
SECTIONS = ["Findings", "Population", "Community", "Events", "Introductions", "Descent", "Deaths"]
SECTIONS += ["Body size", "Traits and survival", "Methods", "How to repeat this"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "odd.yaml").write_text(yaml.safe_dump(CONFIG, sort_keys=False))
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    done = subprocess.run(
        [sys.executable, "-m", "evosim", "run", "odd.yaml", "--out", "out", "--workers", "1"],
        cwd=folder,
        # A user's choice of a window toolkit must not matter.
        env=environment | {"MPLBACKEND": "TkAgg"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return folder / "out", done


def test_the_command_prints_a_summary_and_ends_with_the_report(written):
    _, done = written
    assert done.stdout.splitlines()[-1] == "Report: out/report.html"
    assert any(line.startswith(NAMES[1]) and "±" in line for line in done.stdout.splitlines())
    assert "Warning" not in done.stderr


def test_each_figure_is_saved_twice_and_keeps_names_as_text(written):
    figures = written[0] / "figures"
    names = {path.stem for path in figures.glob("*.png")}
    assert names == {path.stem for path in figures.glob("*.svg")}
    assert {"curves", "trait-effects", "events", "lineages", "combinations", "lasting"} < names
    texts = {name: set(ElementTree.parse(figures / f"{name}.svg").getroot().itertext()) for name in names}
    assert set(NAMES) < texts["curves"] & texts["survival"] & texts["causes"]
    for name in ("rank-abundance", "turnover", "food-web", "spectrum", "lag"):
        assert set(NAMES) < texts[name], name
    assert "a/b & c" in texts["introduced"]
    assert "Descent: associations, not effects" in texts["trait-effects"]


def test_in_a_browser_it_is_whole_and_asks_for_nothing(written, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("no Chromium is installed, so the report was not opened in a browser")
    from playwright.sync_api import sync_playwright

    # By itself, away from its figures.
    address = shutil.copy(written[0] / "report.html", tmp_path / "alone.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)

        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert page.inner_text("h1") == CONFIG["name"]
        assert page.locator("h2").all_inner_texts() == SECTIONS
        assert page.evaluate(
            "[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))"
        )
        files = page.evaluate("[...document.querySelectorAll('.files a')].map(a => a.getAttribute('href'))")
        assert {written[0] / name for name in files} == set(written[0].glob("figures/*"))
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == len(list(written[0].glob("figures/*.png")))
        assert min(widths) >= 1000
        assert set(NAMES) < set(page.locator("td").all_inner_texts())
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            page.locator("figure img").last.scroll_into_view_if_needed()
            assert page.locator("nav").bounding_box()["y"] == 0
        table = page.locator(".scroll").nth(1)
        assert table.evaluate("table => (table.scrollLeft = 150, table.scrollLeft)") == 150
        assert table.locator("td").first.bounding_box()["x"] == pytest.approx(
            table.bounding_box()["x"], abs=1
        )
        page.locator("figure img").first.click()
        assert page.locator("figure img").first.bounding_box()["width"] >= 900
