import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pandas as pd
import pytest

import evosim

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
CELLS = [
    "import evosim\nexplorer = evosim.explore('classic', seed=7, replicate=2)\nexplorer",
    "explorer.run.rounds.to_pickle('shown.pickle')\nprint('stored', explorer.replicate)",
]
PLOT = "document.querySelector('.js-plotly-plot')"

pytestmark = pytest.mark.skipif(BROWSER is None, reason="no Chromium is installed")


def until(found, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab of its own, which reads and writes nothing of the user's."""
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "tour.ipynb")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token = secrets.token_hex()
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / ".own")) | {"JUPYTER_TOKEN": token}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment)
    try:
        record = tmp_path / ".own" / f"jpserver-{server.pid}.json"
        port = json.loads(until(lambda: record.exists() and record.read_text()))["port"]
        yield f"http://127.0.0.1:{port}", token
    finally:
        server.terminate()
        server.wait(30)


@pytest.fixture
def page(lab):
    from playwright.sync_api import sync_playwright

    address, token = lab
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(60_000)
        # Offline, but for the server.
        page.route(lambda url: not url.startswith((address, "blob:")), lambda route: route.abort())
        page.goto(f"{address}/lab/tree/tour.ipynb?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        yield page


def command(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def test_what_is_moved_typed_and_zoomed_in_jupyterlab_is_what_is_exported(page, tmp_path):
    def row(name):
        return page.locator(".evosim-row").filter(has=page.get_by_text(name, exact=True))

    def wait_for_export(text):
        page.locator(".evosim-explorer pre").last.filter(has_text=text).wait_for()

    command(page, "notebook:run-cell-and-select-next")
    page.locator(".scatterlayer .js-line").first.wait_for()
    page.get_by_role("button", name="Keep this run").click()
    page.get_by_text("Kept run (dashed)").wait_for()

    handle = row("Replicate").locator(".noUi-handle")
    handle.drag_to(row("Replicate").locator(".noUi-base"))
    wait_for_export("replicate=10")
    for name, typed, exported in (
        ("Watering hole", "12,000", "size: 12000"),
        ("Mean", "−0.42", "mean: -0.42"),
    ):
        row(name).locator("input").fill(typed)
        row(name).locator("input").press("Enter")
        wait_for_export(exported)
    expected = evosim.simulate("classic", {"watering_hole.size": 12000, "climate.mean": -0.42}, 7, 10).rounds

    # The buttons, sliders, curves and notes are in view together.
    page.get_by_role("button", name="Reset").evaluate("button => button.scrollIntoView()")
    window = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()
    for part in (".evosim-dials", ".evosim-results", ".js-plotly-plot .main-svg"):
        box = page.locator(part).first.bounding_box()
        for start, size in (("x", "width"), ("y", "height")):
            assert window[start] <= box[start] <= window[start] + window[size] - box[size], part

    box = page.locator(".nsewdrag[data-subplot=xy2]").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.9 * box["width"], middle)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.7 * box["width"], middle, steps=4)
    page.mouse.up()
    page.wait_for_function(f"{PLOT}._fullLayout.xaxis.range[0] > 0")
    zoom = page.evaluate(f"{PLOT}._fullLayout.xaxis.range")
    assert zoom == pytest.approx([70, 90], abs=1)
    page.mouse.move(box["x"] + 0.5 * box["width"], middle, steps=2)
    kept = evosim.simulate("classic", seed=7, replicate=2).rounds
    for name, rounds in (("Population", expected), ("Population, kept", kept)):
        page.locator(".hoverlayer").get_by_text(f"{name} : {rounds['population'][80]:,}").wait_for()

    page.locator(".infolayer .traces").filter(has_text="Herbivores").locator(".legendtoggle").click()
    page.wait_for_function("document.querySelectorAll('.scatterlayer .trace').length == 8")
    page.get_by_role("button", name="Forget kept run").click()
    page.wait_for_function("document.querySelectorAll('.scatterlayer .js-line').length == 4")
    assert page.evaluate(f"{PLOT}._fullLayout.xaxis.range") == zoom

    on_screen = page.locator(".evosim-explorer pre").all_inner_texts()
    page.locator(".jp-Cell .jp-InputPrompt").last.click()
    command(page, "notebook:run-cell")
    page.get_by_text("stored 10").wait_for()
    command(page, "docmanager:save")
    saved = nbformat.read(tmp_path / "tour.ipynb", 4).cells[0].outputs[-1].data["text/plain"]
    call, text = saved.split("\n\n")
    assert [call, text.strip()] == [each.strip() for each in on_screen]
    (tmp_path / "explored.yaml").write_text(text, encoding="utf-8")
    assert pd.read_pickle(tmp_path / "shown.pickle").equals(expected)
    assert eval(call).rounds.equals(expected)
    assert evosim.simulate(tmp_path / "explored.yaml", replicate=10).rounds.equals(expected)
