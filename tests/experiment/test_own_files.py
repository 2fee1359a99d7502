"""evosim replaces or removes only what it wrote and no one has changed."""

import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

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
        str(p): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file() and "/.evosim" not in str(p)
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
    copy = shutil.copyfile("out/figures/causes.png", Path("out/figures/my-causes.png"))
    mine = {name: content for name, content in files_in("out").items() if content.endswith((b"note", b"own"))}
    mine[str(copy)] = copy.read_bytes()

    said = command("run", *QUICK, "--replicates=3")
    assert all(f"{name} was not written by evosim" in said for name in ("summary.csv", "report.html"))
    assert "Move it" in command("report", "out", status=2)
    assert "Move it" in command("export", "out", status=2)
    command("run", *QUICK, "--seed=2", "--overwrite", "--no-report")
    left = files_in("out")
    assert {name: left[name] for name in mine} == mine
    assert {Path(name).suffix for name in left.keys() - mine.keys()} == {".json", ".parquet"}


def test_an_export_elsewhere_replaces_only_earlier_exports():
    run_small("a", BARE).export("first")
    shutil.move("first", "to")
    other = run_small("b", BARE, seed=9)
    before = files_in("to")
    assert sorted(other.export("to")) == sorted(Path("to").glob("*.csv"))
    assert files_in("to") != before
    Path("to/kills.csv").write_text("my own")
    before = files_in("to")
    with pytest.raises(evosim.ConfigError, match=r"kills\.csv was not written by evosim"):
        evosim.load_results("a").export("to")
    assert files_in("to") == before


@pytest.mark.parametrize("name", ["c.png", "c.svg", "c.pdf"])
def test_a_climate_figure_says_itself_that_it_may_be_replaced(name):
    command("climate", "classic", "--replicates=1", f"--out=here/{name}")
    assert list(Path("here").iterdir()) == [Path("here", name)]
    moved = Path("here", name).rename(name)
    first = moved.read_bytes()
    command("climate", "classic", "--replicates=1", f"--out={name}", "--seed=2")
    assert moved.read_bytes() != first
    if name == "c.png":
        Image.open(moved).verify()
    moved.write_bytes(edited := first[:500] + bytes([first[500] ^ 1]) + first[501:])
    assert "left as it is" in command("climate", "classic", "--replicates=1", f"--out={name}", status=2)
    assert moved.read_bytes() == edited


def test_a_folder_knows_its_files_after_a_move():
    run_small("a", BARE).export()
    shutil.move("a", "b")
    run_small("b", BARE, seed=9, overwrite=True)
    assert not Path("b/csv").exists()


def test_files_that_no_checksum_vouches_for_are_set_aside_and_a_users_own_stay():
    folder = Path(shutil.copytree(Path(__file__).parents[1] / "stored" / "format-1", "out"))
    (folder / "figures").mkdir()
    old = {"figures/a.svg": "evosim report figure", "report.html": "evosim", "summary.csv": "with my notes"}
    for name, text in (old | {"figures/mine.svg": "my own"}).items():
        (folder / name).write_text(text)
    run_small(folder, BARE, overwrite=True)
    assert {name: (folder / "earlier-1" / name).read_text() for name in old} == old
    assert [path.name for path in folder.glob("figures/*")] == ["mine.svg"]
    assert (folder / "summary.csv").read_text().startswith('"run"')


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
