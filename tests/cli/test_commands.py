"""What the commands print, write and exit with."""

import shlex
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

import evosim
from evosim.cli.app import commands
from evosim.config.sources import presets
from evosim.ecosystem.model import Ecosystem
from tests.experiment.jobs import PATIENCE, evosim_process, started, wait_until, write_small

pytestmark = pytest.mark.usefixtures("workspace")


def typed(line, status=0):
    result = CliRunner().invoke(commands, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_help_loads_no_heavy_library():
    with started("-X", "importtime", "-m", "evosim", "--help") as process:
        printed, imports = process.communicate(timeout=PATIENCE)
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "pandas", "matplotlib", "numpy", "pyarrow"}
    for name in ("run", "sweep", "report", "climate", "check", "init", "export", "play"):
        assert f"\n  {name} " in printed


def test_run_stores_summarises_and_reports(saved_figures):
    printed = typed("run classic --replicates 2 --seed 5 --set record.tables=[]").stdout
    results = evosim.load_results("classic")
    assert (results.manifest.seed, len(results.summary), results.tables) == (5, 2, ())
    assert printed.startswith("classic: 2 replicates = 2 runs\n")
    assert printed.endswith(f"Results: {results.folder}\nReport: {results.folder / 'report.html'}\n")
    assert (results.folder / "report.html").is_file()


def test_run_resumes_in_the_folder_that_python_uses_and_check_names():
    folder = evosim.run_experiment("classic", replicates=2).folder
    assert typed("check classic").stdout.endswith(f"Results would go to {folder}\n")
    assert "2 runs of 3 already stored." in typed("run classic --replicates 3 --no-report").stderr
    assert not (folder / "report.html").exists()


def test_quiet_prints_only_warnings():
    result = typed("run classic --quiet --no-report --replicates 1 --set rounds=5")
    assert result.stdout == ""
    assert result.stderr.startswith("Warning: climate.period is longer")
    assert result.stderr.count("\n") == 1


def test_sweep_echoes_its_axes_and_runs_them():
    axes = "climate.amplitude=0:0.3:0.1 'species.disabled_traits=[],[horns]'"
    assert typed(f"sweep classic {axes} --replicates 1 --out out --no-report").stdout.startswith(
        "classic: 8 points × 1 replicate = 8 runs\n"
        "  climate.amplitude: 0.0, 0.1, 0.2, 0.3\n"
        "  species.disabled_traits: [], [horns]\n"
    )
    assert evosim.load_results("out").summary.iloc[-1, 3:5].tolist() == [0.3, "[horns]"]


def test_check_previews_a_sweep_and_writes_nothing(workspace):
    lines = typed("check classic rounds=100:2000:100 --replicates 1000 --seed 3").stdout.splitlines()
    assert lines[0] == "classic: 20 points × 1,000 replicates = 20,000 runs"
    assert lines[1].endswith("900, 1000, …, 2000 (20 values)")
    assert lines[2].startswith("No mistakes. Roughly ")
    assert not list(workspace.iterdir())


def test_checks_estimate_of_disk_use_is_within_a_factor_of_three():
    number, unit = typed("check classic").stdout.split(" of disk")[0].split()[-2:]
    folder = evosim.run_experiment("classic").folder
    used = sum(path.stat().st_size for path in folder.rglob("*.parquet"))
    assert 1 / 3 < float(number) * {"kB": 1e3, "MB": 1e6}[unit] / used < 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run clasic", "Did you mean 'classic'?"),
        ("run . ", "can't be read"),
        ("run --set rouds=1 --seed x", "2 mistakes:"),
        ("run --replicates 0", "--replicates: replicates: 0 is out of range"),
        ("run --workers 0", "workers: 0 is out of range"),
        ("run --shard 1/2 --overwrite", "--overwrite can't go with --shard"),
        ("run --shard 0/2", "should be I/N"),
        ("run classic scale=1,2", "Use --set for a setting, or `sweep` for axes"),
        ("run --replicate 3", "--replicates"),
        ("sweep classic", "there is nothing to sweep"),
        ("sweep scale=1:2:0", "a step of 0 never gets"),
        ("check --set scale=0", "--set: scale: 0 is out of range"),
        ("init clasic", "Did you mean 'classic'?"),
        ("export nowhere", "neither a folder with a manifest.json nor an experiment"),
        ("replay nowhere", "neither a folder"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(line, message, workspace):
    assert message in typed(line, status=2).stderr
    assert not list(workspace.iterdir())


def test_failed_runs_exit_with_1_and_give_their_reasons(monkeypatch):
    simulate = Ecosystem.simulate

    def unreliable(model, settings, request):
        if request.replicate % 2:
            raise evosim.RunError("too many species")
        return simulate(model, settings, request)

    monkeypatch.setattr(Ecosystem, "simulate", unreliable)
    errors = typed("run classic --replicates 4 --no-report", status=1).stderr
    assert errors.endswith("2 runs failed; the same command tries them again:\n  2 × too many species\n")
    assert "2 failed" in typed("export classic --table summary").stderr
    typed("run classic --replicates 4 --no-report --shard 2/2 --out none-finish", status=1)


def test_another_config_needs_overwrite():
    typed("run classic --out out --no-report --replicates 1")
    typed("run classic --out out --no-report --replicates 1 --seed 1", status=2)
    typed("run classic --out out --no-report --replicates 1 --seed 1 --overwrite")
    assert evosim.load_results("out").manifest.seed == 1


def test_ctrl_c_stops_a_run_that_would_take_hours():
    endless = ["--set=rounds=1e7", "--set=record.tables=[]", "--replicates=2", "--out=out"]
    # The file appears once a worker is playing rounds.
    tell = (
        "from evosim.experiment.tasks import RunMonitor; report = RunMonitor.report\n"
        "RunMonitor.report = lambda *arguments: (open('playing', 'w').close(), report(*arguments))"
    )
    with evosim_process("run", *endless, before=tell) as job:
        wait_until(Path("playing").exists, job)
        job.send_signal(signal.SIGINT)
        _, errors = job.communicate(timeout=PATIENCE)
    assert (job.returncode, errors.split()[-1]) == (130, "Interrupted.")
    with pytest.warns(evosim.EvosimWarning, match="Of 2 planned runs: 2 missing"):
        assert evosim.load_results("out").table("summary").empty


def test_init_writes_a_preset_and_never_over_a_file():
    assert "evosim run default.yaml" in typed("init").stdout
    assert "No mistakes" in typed("check default.yaml").stdout
    Path("default.yaml").write_text("mine")
    assert "already exists" in typed("init", status=2).stderr
    assert Path("default.yaml").read_text() == "mine"
    typed("init classic --out studies/one.yaml")
    assert Path("studies/one.yaml").read_text("utf-8") == typed("init classic --out -").stdout
    assert [line.split()[0] for line in typed("init --list").stdout.splitlines()] == list(presets())


def test_export_and_replay_take_an_experiments_name():
    folder = evosim.run_experiment(write_small()).folder
    assert typed("export small --table kills --table rounds --out csv").stdout.split() == [
        "csv/kills.csv",
        "csv/rounds.csv",
    ]
    assert str(folder / "csv/summary.csv") in typed("export small").stdout
    assert "Did you mean 'kills'?" in typed("export small --table kill", status=2).stderr
    final = evosim.load_results(folder).summary.loc[5, "final_population"]
    assert ["final_population", str(final)] in [
        line.split() for line in typed("replay small 5").stdout.splitlines()
    ]
