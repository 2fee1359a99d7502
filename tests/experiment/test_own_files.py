"""evosim replaces or removes only what it wrote and no one has changed."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

import evosim
from evosim.cli.app import commands
from tests.experiment.jobs import evosim_process, run_small, started, wait_until, write_small

pytestmark = pytest.mark.usefixtures("workspace")
BARE = {"record": {"tables": ["kills"], "species": False}, "sweep.vary": {"climate.amplitude": [0.4]}}
QUICK = ["classic", "--replicates=2", "--set=record.tables=[]", "--out=out", "--quiet"]


def command(*arguments, status=0):
    done = CliRunner().invoke(commands, arguments)
    assert done.exit_code == status, done.output
    return done.output


def files_in(folder):
    return {
        str(p): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file() and ".evosim" not in p.parts
    }


def test_what_a_user_wrote_or_changed_outlasts_every_command():
    command("run", *QUICK)
    command("export", "out")
    for name in (
        "summary.csv",
        "resolved-config.yaml",
        "report.html",
        "figures/causes.svg",
        "csv/summary.csv",
    ):
        Path("out", name).write_bytes(Path("out", name).read_bytes() + b"# my note")
    Path("out/failures.csv").write_text("my own")
    mine = {name: content for name, content in files_in("out").items() if content.endswith((b"note", b"own"))}

    said = command("run", *QUICK, "--replicates=3")
    assert all(f"{name} was not written by evosim" in said for name in ("summary.csv", "report.html"))
    assert "Move it" in command("report", "out", status=2)
    assert "Move it" in command("export", "out", status=2)
    command("run", *QUICK, "--seed=2", "--overwrite", "--no-report")
    left = files_in("out")
    assert {name: left[name] for name in mine} == mine
    assert {Path(name).suffix for name in left.keys() - mine.keys()} == {".json", ".parquet"}


def test_an_export_elsewhere_replaces_only_earlier_exports():
    run_small("a", BARE).export("to")
    other = run_small("b", BARE, seed=9)
    before = files_in("to")
    assert sorted(other.export("to")) == sorted(Path("to").iterdir())
    assert files_in("to") != before
    Path("to/kills.csv").write_text("my own")
    before = files_in("to")
    with pytest.raises(evosim.ConfigError, match=r"kills\.csv was not written by evosim"):
        evosim.load_results("a").export("to")
    assert files_in("to") == before


def test_a_climate_figure_replaces_only_an_earlier_one():
    for seed in "12":
        command("climate", "classic", "--out=c.png", f"--seed={seed}")
    Path("c.png").write_text("my own")
    assert "left as it is" in command("climate", "classic", "--out=c.png", status=2)
    assert Path("c.png").read_text() == "my own"


def test_a_folder_knows_its_files_after_a_move():
    run_small("a", BARE).export()
    shutil.move("a", "b")
    run_small("b", BARE, seed=9, overwrite=True)
    assert not Path("b/csv").exists()


def test_a_folder_without_a_register_is_told_by_its_content_marks_and_times():
    folder = Path(shutil.copytree(Path(__file__).parents[1] / "stored" / "format-1", "out"))
    (folder / "figures").mkdir()
    ages = {"figures/a.svg": 100, "figures/b.svg": 100, "report.html": 100, "figures/edited.svg": 200}
    for name, time in ages.items():
        (folder / name).write_text(
            f'<meta name="generator" content="evosim report figure ({Path(name).stem})'
        )
        os.utime(folder / name, (time, time))
    (folder / "summary.csv").write_text("my own")
    with pytest.warns(evosim.EvosimWarning, match=r"summary\.csv was not written"):
        run_small(folder, BARE, overwrite=True)
    left = {Path(name).name for name in files_in(folder) if not name.endswith(".parquet")}
    assert left == {"edited.svg", "summary.csv", "manifest.json", "resolved-config.yaml"}
    assert len(list(folder.glob(".evosim/*report.html"))) == 1


def test_what_kills_and_copies_leave_is_cleared_or_ignored():
    command("run", *QUICK)
    strays = [Path("out", place, ".gone.png.evosim-0123abcd.tmp") for place in ("figures", "csv")]
    for clearing, stray in zip((("report", "out"), ("run", *QUICK, "--no-report")), strays, strict=True):
        stray.parent.mkdir(exist_ok=True)
        stray.touch()
        Path("out/.evosim/shard-1-1 2.lock").touch()
        command(*clearing)
        assert not stray.exists()


def test_the_advice_after_an_interrupted_overwrite_keeps_the_runs():
    arguments = ["run", write_small(), "--out=out", "--replicates=5000", "--overwrite"]
    with evosim_process(*arguments) as process:
        wait_until(lambda: any(Path("out/runs").glob("*.parquet")), process)
        process.send_signal(signal.SIGINT)
        assert "the same command without --overwrite does the rest" in process.communicate()[1]


@pytest.mark.parametrize("module", ["click", "pyarrow", "matplotlib"], ids=["start", "imports", "report"])
def test_sigterm_ends_with_130_at_any_stage(module):
    hook = f"sys.addaudithook(lambda event, to: event == 'import' and to[0] == '{module}' and stop())"
    stop = "stop = lambda: signal.raise_signal(signal.SIGTERM)"
    code = f"import signal, sys; {stop}; {hook}; import evosim.__main__"
    with started("-c", code, "run", *QUICK) as process:
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 130
