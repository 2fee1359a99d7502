"""`evosim report` and `evosim climate`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from matplotlib.figure import Figure

import evosim
from evosim import plots
from evosim.cli.app import commands
from tests.report.looking import SMALL, experiment

BARE = {"record.tables": [], "replicates": 2}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evosim_command(*arguments, status=0):
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_two_folders_are_compared_with_the_baseline_asked_for():
    experiment(BARE | {"name": "mild"}, "a")
    experiment(BARE | {"name": "hot", "climate.mean": 0.5}, "b")
    assert (
        evosim_command("report", "a", "b", "--baseline", "hot", "--out", "both.html") == "Report: both.html\n"
    )
    assert "Differences from hot" in Path("both.html").read_text("utf-8")
    assert Path("both-figures/differences.svg").exists()
    assert "mild" in evosim_command("report", "a", "b", "--baseline", "mlid", status=2)


def test_an_unfinished_folder_says_what_is_missing():
    results = experiment(BARE, "half", shard="1/2")
    assert "1 missing" in evosim_command("report", "half")
    assert "is unfinished. Of 2 planned runs: 1 missing" in Path("half/report.html").read_text("utf-8")
    for batch in (results.folder / "runs").iterdir():
        batch.unlink()
    evosim_command("report", "half")
    assert "No run has finished yet" in Path("half/report.html").read_text("utf-8")
    assert not list(Path("half/figures").iterdir())


def test_a_users_files_are_never_replaced_and_overwrite_removes_only_the_reports():
    results = experiment(BARE, "out")
    Path("notes.html").write_text("mine")
    assert "was not written by evosim" in evosim_command("report", "out", "--out", "notes.html", status=2)
    page = results.report()
    first = page.read_bytes()
    Path("out/figures/causes.svg").write_text("redrawn by me")
    assert "left as it is" in evosim_command("report", "out")
    assert page.read_bytes() == first
    Path("out/figures/causes.svg").rename("out/figures/mine.svg")
    experiment(BARE, "out", seed=5, overwrite=True)
    assert [path.read_text() for path in Path("out/figures").iterdir()] == ["redrawn by me"]
    assert Path("notes.html").read_text() == "mine"
    assert not page.exists()


def test_a_summary_without_a_report_loads_no_plotting_or_heavy_statistics():
    script = (
        "import sys; from evosim.cli.app import commands;"
        "commands('run classic --no-report --replicates 3 --workers 1'.split(), standalone_mode=False);"
        "print(sorted({'matplotlib', 'scipy.stats'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True)
    assert "Means ± 95% intervals, from 3 replicates." in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"


def test_the_climate_figure_shows_trend_events_shocks_and_series():
    Path("record.csv").write_text("Year,T\n2000,0\n2001,0.3\n2002,0.1\n")
    parts = {
        "amplitude": 0.5,
        "trend": 0.01,
        "events": [{"round": 5, "duration": 3, "shift": -1}],
        "shocks": {"chance": 0.3, "strength": 2},
        "series": {"file": "record.csv", "column": "T", "rounds_per_row": 15},
    }
    table = evosim.climates(SMALL, {"climate": parts}, replicates=1)
    rounds = table["round"]
    shocks = (
        table["forcing"]
        - 0.01 * rounds
        + rounds.between(5, 7)
        - np.interp(rounds, [0, 15, 30], [0, 0.3, 0.1])
    )
    assert set(shocks.round(9)) == {-2, 0, 2}
    np.testing.assert_allclose(table["climate"], evosim.simulate(SMALL, {"climate": parts}).rounds["climate"])

    ax = plots.plot_climates(table, Figure().add_subplot())
    for line, column in zip(ax.lines, ("climate", "forcing"), strict=False):
        np.testing.assert_array_equal(line.get_ydata(), table[column])
    assert [(event.get_x(), event.get_width()) for event in ax.patches] == [(5, 2)]


def test_climate_previews_a_sweep_and_runs_nothing():
    Path("small.yaml").write_text(yaml.safe_dump(SMALL))
    lines = evosim_command(
        "climate", "small.yaml", "climate.mean=0,2", "--set", "climate.amplitude=0"
    ).splitlines()
    (figure,) = Path("results").iterdir()
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert lines[-1] == f"Figure: {figure}"
    assert lines[-3].split() == ["climate.mean", "2", "2.00", "0.00", "2.00", "2.00", "100%"]


def test_climate_keeps_a_short_event_in_a_very_long_run():
    event = "climate.events=[{round: 654321, shift: 7}]"
    settings = [
        "--set",
        "rounds=1e6",
        "--set",
        "climate.amplitude=0",
        "--set",
        event,
        "--set",
        "record.every=1000",
    ]
    assert "7.00" in evosim_command("climate", *settings, "--replicates", "1", "--out", "long.svg")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "my.yaml"], ".png"),
        (["--set", "model=tabletop"], "only an ecological model"),
        (["--set", "climate.amp=1"], "amplitude"),
    ],
)
def test_climate_refuses_bad_input_and_writes_nothing(arguments, message):
    assert message in evosim_command("climate", *arguments, status=2)
    assert not list(Path().iterdir())
