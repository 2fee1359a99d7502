"""The manual's Python examples run, each page's in order, and its links lead somewhere."""

import re
import shlex
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import evosim
from evosim.cli.app import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def with_fewer_replicates(run_experiment, *arguments, replicates=2, **options):
    return run_experiment(*arguments, replicates=min(replicates, 3), workers=1, quiet=True, **options)


def write_a_projection(path):
    axes = {"time": pd.date_range("1980", periods=25, freq="YS"), "lat": [40.0, 41], "lon": [250.0, 251]}
    kelvin = np.linspace(283, 286, 100).reshape(25, 2, 2)
    xr.DataArray(kelvin, axes, name="tas", attrs={"units": "K"}).to_netcdf(path)


# The plug-in's page shows parts of a package, which tests/test_plugins.py installs.
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page.stem != "plugins"],
    ids=lambda page: page.stem,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(evosim, "run_experiment", partial(with_fewer_replicates, evosim.run_experiment))
    # Drawing whole reports is slow, and tests/report/ does it.
    monkeypatch.setattr("evosim.report.build._draw", lambda part: ({}, ""))
    for text in blocks(page, "yaml"):
        if named := re.match(r"# (\S+\.yaml)", text):
            Path(named[1]).write_text(text, encoding="utf-8")
    write_a_projection("tas.nc")
    names = {"evosim": evosim, "__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(code, names)
    for picture in re.findall(r"images/(tutorial-.*?)\)", page.read_text(encoding="utf-8")):
        assert Path(picture).exists()


def test_the_commands_and_their_options_exist():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    typed = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("evosim ")]
    assert len(typed) > 30
    for name, *arguments in typed:
        assert commands.commands[name].make_context(name, arguments).params


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)
