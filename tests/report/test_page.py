"""One whole report, written by the command with no display, and opened in a browser."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml
from PIL import Image

import evosim
from evosim.report.parts import Section
from tests.report.browser import browser_page
from tests.report.looking import SMALL, pictures

NAMES = ["<b>", "$x$, été"]
CONFIG = SMALL | {
    "name": "<script>alert(1)</script>",
    "descent": {"share": 0.5},
    "record.tables": ["all", "abundances"],
    "climate.events": [{"round": 15, "duration": 2, "shift": 0.3}],
    "introductions": [{"name": "a/b & c", "diet": "herbivore", "body_size": 3, "round": 5, "count": 4}],
    "scenarios": {NAMES[0]: {}, NAMES[1]: {"climate.mean": 0.2}},
}
SECTIONS = ["Findings", "Population", "Community", "Energy", "Events", "Introductions", "Descent", "Deaths"]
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


@pytest.fixture
def address(written, tmp_path):
    """Of the page by itself, away from its figures."""
    return shutil.copy(written[0] / "report.html", tmp_path / "alone.html").as_uri()


def test_in_a_browser_it_is_whole_and_asks_for_nothing(written, address):
    with browser_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)

        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]
        assert page.inner_text("h1") == CONFIG["name"]
        assert page.locator("h2").all_inner_texts() == SECTIONS
        assert page.evaluate(
            "[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))"
        )
        assert "`" not in page.inner_text("main")
        widths = page.evaluate(
            "[...document.querySelectorAll('figure img')].map(image => image.naturalWidth)"
        )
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
        changes = page.locator(".scroll").first
        assert changes.evaluate("table => table.scrollWidth == table.clientWidth")


def test_alone_it_has_no_dead_link_and_saves_a_figure_and_its_numbers(written, address):
    with browser_page() as page:
        page.goto(address)
        page.wait_for_function("[...document.links].length == document.querySelectorAll('a').length")
        links = page.evaluate("[...document.links].map(a => [a.getAttribute('href'), a.download])")
        assert all(href.startswith(("#", "blob:")) for href, _ in links)
        files = {path.name for path in written[0].glob("figures/*") if path.suffix != ".svg"}
        assert {name for _, name in links if name} == files
        saved = {}
        for link in page.locator("#figure-curves a").all():
            with page.expect_download() as download:
                link.click()
            saved[download.value.suggested_filename] = download.value.path()
        assert saved["curves.csv"].read_bytes() == (written[0] / "figures/curves.csv").read_bytes()
        assert Image.open(saved["curves.png"]).size == Image.open(written[0] / "figures/curves.png").size


def test_the_enlarged_view_closes_three_ways_and_keeps_the_place(address):
    with browser_page() as page:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(address)
        figure, large = page.locator("#figure-survival img"), page.locator("dialog img")
        figure.scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        for close in (
            page.locator("dialog button").click,
            lambda: page.keyboard.press("Escape"),
            page.go_back,
        ):
            figure.click()
            assert large.bounding_box()["width"] >= 900
            close()
            large.wait_for(state="hidden")
            page.wait_for_function("history.state === null")
            assert (page.url, page.evaluate("scrollY")) == (address, place)


def test_numbers_that_do_not_fit_the_page_are_named_and_not_linked(written, monkeypatch, tmp_path):
    results = evosim.load_results(written[0])
    section = Section("Population", [pictures(results)["curves"]])
    monkeypatch.setattr("evosim.report.build.sections_of", lambda _: [section])
    monkeypatch.setattr("evosim.report.build._PAGE_BYTES", 0)
    html = results.report(out=tmp_path / "small.html").read_text("utf-8")
    assert "are in small-figures/curves.csv" in html
    assert 'download="curves.csv"' not in html
