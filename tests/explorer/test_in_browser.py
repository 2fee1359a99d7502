import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest

import evosim

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
ISLAND = {"rounds": 100, "scale": 0.02, "landscape.habitat": [[3, 3], [1, 0], [0.2, 0]]}
CELL = "jupyterapp.shell.currentWidget.model.cells.get(0)"
PLOT = "document.querySelector('.js-plotly-plot')"

pytestmark = pytest.mark.skipif(BROWSER is None, reason="no Chromium is installed")


def until(found, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(folder):
    """The address of a JupyterLab of its own, which reads and writes nothing of the user's."""
    cells = [nbformat.v4.new_code_cell()]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "tour.ipynb")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token = secrets.token_hex()
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    environment = os.environ | dict.fromkeys(folders, str(folder / ".own")) | {"JUPYTER_TOKEN": token}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment)
    try:
        record = folder / ".own" / f"jpserver-{server.pid}.json"
        port = json.loads(until(lambda: record.exists() and record.read_text()))["port"]
        yield f"http://127.0.0.1:{port}", token
    finally:
        server.terminate()
        server.wait(30)


@pytest.fixture(scope="module")
def page(lab):
    """One session for all the tests. Each starts by putting its own explorer in the only cell."""
    from playwright.sync_api import sync_playwright

    address, token = lab
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(60_000)
        # Offline, but for the server.
        page.route(lambda url: not url.startswith((address, "blob:")), lambda route: route.abort())
        page.goto(f"{address}/lab/tree/tour.ipynb?token={token}")
        wait_for_kernel(page)
        yield page


def command(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def wait_for_kernel(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def run(page, source):
    page.evaluate(f"source => {CELL}.sharedModel.setSource(source)", source)
    command(page, "notebook:run-all-cells")
    page.locator(".scatterlayer .js-line").first.wait_for()


def explore(page, arguments):
    run(page, f"import evosim\nevosim.explore({arguments})")


def row(page, name):
    return page.locator(".evosim-row").filter(has=page.get_by_text(name, exact=True))


def wait_for_recipe(page, text):
    page.locator(".evosim-explorer pre").last.filter(has_text=text).wait_for()


def enter(page, name, typed, exported):
    row(page, name).locator("input").fill(typed)
    row(page, name).locator("input").press("Enter")
    wait_for_recipe(page, exported)


def reset(page):
    page.get_by_role("button", name="Reset").click()


def wait_for_curve(page, rounds):
    page.wait_for_function(
        f"values => String({PLOT}?._fullData?.find(line => line.name == 'Population').y) == values",
        arg=",".join(map(str, rounds["population"])),
    )


def span(page, axis):
    return page.evaluate(f"{PLOT}._fullLayout.{axis}.range")


def zoom(page, start, end):
    """Drag between two points of the population's panel, given as shares of its width and height."""
    panel = page.locator(".nsewdrag[data-subplot=xy2]")
    box = panel.bounding_box()
    for (across, down), press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=4)
        press()
    page.wait_for_function(f"{PLOT}._fullLayout.xaxis.range[0] > 0")
    return panel


def saved_texts(page, folder):
    """The call that reopens the explorer, the one that repeats its run, and the config."""
    command(page, "docmanager:save")
    return nbformat.read(folder / "tour.ipynb", 4).cells[0].outputs[-1].data["text/plain"].split("\n\n")


def test_it_outlives_a_reload_and_its_saved_text_brings_it_back_in_a_new_kernel(page, folder):
    def rounds(mean):
        return evosim.simulate("classic", {"climate.mean": mean}, 7).rounds

    explore(page, "'classic', seed=7, sliders=['climate.mean']")
    command(page, "docmanager:save")
    # The reload loses this move from the notebook, but not from the kernel.
    enter(page, "Mean", "0.2", "mean: 0.2")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    wait_for_kernel(page)
    wait_for_curve(page, rounds(0.2))
    assert "mean: 0.2" in saved_texts(page, folder)[2]
    enter(page, "Mean", "-0.3", "mean: -0.3")
    wait_for_curve(page, rounds(-0.3))
    assert "mean: -0.3" in saved_texts(page, folder)[2]
    assert page.locator(".evosim-saved").is_hidden()

    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.get_by_text("To get them back with these settings").wait_for()
    wait_for_kernel(page)
    run(page, page.locator(".evosim-saved pre").first.inner_text())
    wait_for_curve(page, rounds(-0.3))
    assert page.locator(".evosim-row").count() == 1


def test_what_is_moved_typed_and_zoomed_is_what_is_drawn_and_saved(page, folder):
    explore(page, "'classic', seed=7, replicate=2")
    page.get_by_role("button", name="Keep this run").click()
    page.get_by_text("Kept run (dashed)").wait_for()

    row(page, "Replicate").locator(".noUi-handle").drag_to(row(page, "Replicate").locator(".noUi-base"))
    wait_for_recipe(page, "replicate=10")
    enter(page, "Watering hole", "12,000", "size: 12000")
    enter(page, "Mean", "−0.42", "mean: -0.42")
    expected = evosim.simulate("classic", {"watering_hole.size": 12000, "climate.mean": -0.42}, 7, 10).rounds

    # The buttons, sliders, curves and notes are in view together.
    page.get_by_role("button", name="Reset").evaluate("button => button.scrollIntoView()")
    window = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()
    for part in (".evosim-sliders", ".evosim-results", ".js-plotly-plot .main-svg"):
        box = page.locator(part).first.bounding_box()
        for start, size in (("x", "width"), ("y", "height")):
            assert window[start] <= box[start] <= window[start] + window[size] - box[size], part

    panel = zoom(page, (0.9, 0.5), (0.7, 0.5))
    rounds_shown = span(page, "xaxis")
    assert rounds_shown == pytest.approx([70, 90], abs=1)
    panel.hover()
    kept = evosim.simulate("classic", seed=7, replicate=2).rounds
    for name, rounds in (("Population", expected), ("Population, kept", kept)):
        page.locator(".hoverlayer").get_by_text(f"{name} : {rounds['population'][80]:,}").wait_for()

    page.locator(".infolayer .traces").filter(has_text="Herbivores").locator(".legendtoggle").click()
    page.wait_for_function("document.querySelectorAll('.scatterlayer .trace').length == 8")
    page.get_by_role("button", name="Forget kept run").click()
    page.wait_for_function("document.querySelectorAll('.scatterlayer .js-line').length == 4")
    assert span(page, "xaxis") == rounds_shown

    _, call, text = saved_texts(page, folder)
    assert [call, text.strip()] == [
        each.strip() for each in page.locator(".evosim-explorer pre").all_inner_texts()
    ]
    assert eval(call).rounds.equals(expected)


def test_a_zoom_hides_no_new_run_and_reset_undoes_it_and_a_stretched_slider(page):
    explore(page, "'classic'")
    first, larger = (evosim.simulate("classic", given).rounds for given in ({}, {"watering_hole.size": 5000}))
    whole = span(page, "xaxis"), span(page, "yaxis2")
    handle = row(page, "Watering hole").locator(".noUi-handle")
    end = handle.get_attribute("aria-valuemax")
    zoom(page, (0.3, 0.3), (0.6, 0.8))
    rounds_shown = span(page, "xaxis")
    assert span(page, "yaxis2")[1] < whole[1][1] < larger["population"][30:60].max()

    enter(page, "Watering hole", "5000", "size: 5000")
    wait_for_curve(page, larger)
    assert span(page, "xaxis") == rounds_shown
    assert span(page, "yaxis2")[1] >= larger["population"][30:60].max()
    assert float(handle.get_attribute("aria-valuemax")) == 5000 > float(end)

    zoom(page, (0.3, 0.3), (0.6, 0.8))
    reset(page)
    wait_for_curve(page, first)
    assert (span(page, "xaxis"), span(page, "yaxis2")) == whole
    assert handle.get_attribute("aria-valuemax") == end
    assert float(handle.get_attribute("aria-valuenow")) == pytest.approx(float(end) / 3)


def test_row_0_of_the_map_stays_on_top_through_the_loss_of_every_patch(page):
    explore(page, ISLAND)
    enter(page, "Habitat loss", "1", "loss: 1")
    page.get_by_text("The community collapsed").wait_for()
    assert span(page, "yaxis4") == pytest.approx([2.5, -0.5])
    reset(page)
    wait_for_curve(page, evosim.simulate(ISLAND).rounds)
    assert span(page, "yaxis4") == pytest.approx([2.5, -0.5])
