import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"), key=lambda path: int(path.stem.split("-")[0]))

# Every cell runs as written, from an empty namespace, but experiments are smaller, and a report draws only
# the figures that the notebook shows.
SHRINK = """
%reset -f
def shrink(shown):
    import gc
    import evosim
    from evosim.api import reporting
    from evosim.api.experiments import run_experiment
    from evosim.api.questions import fit
    from evosim.report import build

    def smaller(config=None, overrides=None, **options):
        less = {"species.pool": 200} if config == "foodweb-warming" else {"scale": 0.02}
        less = {} if isinstance(config, dict) and config.get("model") == "foodweb" else less
        less |= {"sweep.samples": 4} if config == "sensitivity" else {}
        return run_experiment(config, (overrides or {}) | less, **options | {"replicates": 2, "workers": 1})

    def shorter_fit(*arguments, **options):
        return fit(*arguments, **options | {"max_runs": 400})

    evosim.run_experiment, evosim.fit = smaller, shorter_fit
    draw = vars(build).setdefault("_draw_in_full", build._draw)
    build._draw = lambda part: draw(part) if part.name in shown else ({}, "")
    reporting._MOST_WORKERS = 1
    gc.freeze()  # IPython searches for garbage at every reset
"""


@pytest.fixture(scope="module")
def kernel():
    """Shared, since starting one and loading the libraries takes longer than most notebooks."""
    manager = AsyncKernelManager()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")
        yield manager
    if manager.has_kernel:
        run_sync(manager.shutdown_kernel)(now=True)


def test_the_manual_lists_each_notebook_and_none_holds_outputs():
    manual = (ROOT / "docs" / "reports.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(\d+-[\w-]+)` \|", manual, re.M) == [path.stem for path in NOTEBOOKS] != []
    for path in NOTEBOOKS:
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells), path.name


def execute(notebook, kernel):
    client = NotebookClient(notebook, km=kernel, timeout=600)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_its_figures(path, kernel, tmp_path):
    notebook = nbformat.read(path, 4)
    figures = re.findall(r"([\w-]+)\.png", path.read_text(encoding="utf-8"))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"{SHRINK}\nshrink({figures})\n%cd -q {tmp_path}"))
    execute(notebook, kernel)

    for cell in (cell for cell in notebook.cells[1:] if cell.cell_type == "code"):
        shown = [kind for output in cell.outputs for kind in output.get("data", ())]
        assert shown, cell.source
        assert shown.count("image/png") == bool(re.search(r"plot(?!s\n|s\.animate)|Image\(", cell.source)), (
            cell.source
        )
        assert ('class="player"' in str(cell.outputs)) == ("animate_maps" in cell.source), cell.source
        assert not any("Warning" in output.get("text", "") for output in cell.outputs), cell.outputs


def test_plots_go_on_showing_when_evosim_draws_pyplots_first_figure(kernel):
    # A kernel of its own, in which nothing has been drawn.
    sources = [
        "import matplotlib.pyplot as plt, evosim",
        "evosim.simulate('classic').plot();",
        "plt.plot([1, 2]);",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=600).execute()
    shown = [sum("image/png" in output.get("data", ()) for output in cell.outputs) for cell in notebook.cells]
    assert shown == [0, 1, 1]


def test_a_notebook_gets_a_progress_bar(kernel):
    # Not `evosim.run_experiment`, which another test may have shrunk in this kernel.
    source = (
        "from evosim.api.experiments import run_experiment\n"
        "run_experiment('classic', replicates=3, workers=1, out=False);"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    execute(notebook, kernel)
    assert "0/3 runs" in "".join(output.get("text", "") for output in notebook.cells[0].outputs)
