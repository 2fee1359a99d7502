"""What a job may and may not do to a folder."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import evosim
from evosim import ConfigError, EvosimWarning
from evosim.ecosystem.model import Ecosystem
from evosim.experiment import batches
from evosim.experiment.numbering import Shard
from evosim.experiment.store import FolderLocks
from tests.experiment.jobs import SMALL, assert_same_results, run_small, stored_files

pytestmark = pytest.mark.usefixtures("workspace")

OUT = Path("out")


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_job_again_runs_nothing_and_changes_nothing(runs_made):
    run_small(OUT)
    before = everything_in(OUT)
    run_small(OUT, workers=2)
    assert len(runs_made) == 12
    assert everything_in(OUT) == before


def test_more_replicates_run_only_the_new_ones(runs_made):
    run_small(OUT, replicates=2)
    runs_made.clear()
    more = run_small(OUT, replicates=4)
    assert sorted(runs_made) == [2] * 4 + [3] * 4
    assert_same_results(more, run_small("unbroken", replicates=4))


def test_fewer_replicates_delete_nothing(runs_made, capsys):
    run_small(OUT, replicates=4)
    before = everything_in(OUT)
    fewer = run_small(OUT, replicates=1, quiet=False)
    assert everything_in(OUT) == before
    assert (len(runs_made), len(fewer.summary), fewer.manifest.replicates, fewer.gaps) == (16, 16, 4, None)
    assert "also holds 12 runs beyond these" in capsys.readouterr().err


def test_fewer_replicates_finish_a_folder_that_will_never_have_the_rest(failing_replicate):
    failing_replicate.append(2)
    with pytest.warns(EvosimWarning):
        run_small(OUT, replicates=4)
    fewer = run_small(OUT, replicates=1)
    assert (fewer.manifest.replicates, fewer.gaps) == (2, None)


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        ({"seed": 8}, "seed"),
        ({"climate.terms": 2}, "climate.terms"),
        ({"sweep.vary.scale": [0.01]}, "axis scale"),
    ],
)
def test_a_different_config_is_refused_and_the_difference_named(overrides, named):
    run_small(OUT, replicates=1)
    before = everything_in(OUT)
    with pytest.raises(ConfigError, match=rf"a different config \({named}\).* --overwrite"):
        run_small(OUT, overrides)
    assert everything_in(OUT) == before


def test_another_model_version_can_load_a_folder_but_not_add_to_it_or_replay_it(monkeypatch):
    version = Ecosystem.version
    run_small(OUT)
    monkeypatch.setattr(Ecosystem, "version", version + 1)
    with pytest.raises(ConfigError, match=f"holds results of ecosystem version {version}, and this is"):
        run_small(OUT)
    results = evosim.load_results(OUT)
    assert len(results.table("rounds")) == 12 * 13
    with pytest.raises(ConfigError, match="a replay would differ"):
        results.replay(0)


def test_a_newer_format_is_neither_read_nor_overwritten():
    run_small(OUT, replicates=1)
    manifest = json.loads((OUT / "manifest.json").read_text())
    (OUT / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    for attempt in (lambda: evosim.load_results(OUT), lambda: run_small(OUT, overwrite=True)):
        with pytest.raises(ConfigError, match="needs a newer evosim"):
            attempt()


def test_overwrite_removes_all_that_evosim_wrote_and_nothing_else():
    Path("t.csv").write_text("t\n" + "0.1\n" * 13)
    run_small(OUT, {"climate.series": {"file": "t.csv", "column": "t"}}).export()
    names = ["notes.txt", "csv/mine.csv", "tables/rounds/mine.parquet", ".draft.0123abcd.tmp"]
    names += ["20240101-20240131.parquet", "runs/20240101-20240131.parquet"]
    for name in names:
        (OUT / name).write_text("mine")
    replaced = run_small(OUT, {"record": {"tables": [], "species": False}}, overwrite=True)
    assert [(OUT / name).read_text() for name in names] == ["mine"] * len(names)
    assert (len(replaced.summary), replaced.tables) == (12, ())
    left = {path.relative_to(OUT).as_posix() for path in everything_in(OUT) if ".evosim" not in path.parts}
    own = {f"runs/{record.name}" for record in batches.records(OUT)}
    assert left == {*names, *own, "manifest.json", "resolved-config.yaml", "summary.csv"}


@pytest.mark.parametrize(
    ("name", "content"), [("summary.csv", "mine"), ("manifest.json", '{"icons": []}'), ("manifest.json", "{")]
)
def test_a_users_file_with_one_of_our_names_is_never_replaced(name, content):
    OUT.mkdir()
    (OUT / name).write_text(content)
    with pytest.raises(ConfigError, match=r"didn't write|not written by evosim"):
        run_small(OUT, overwrite=True)
    assert everything_in(OUT) == {OUT / name: content.encode()}


def test_a_batch_from_another_experiment_is_never_mixed_in():
    run_small(OUT, replicates=1)
    run_small("other", seed=8)
    for part in ("runs", "tables"):
        shutil.copytree(Path("other", part), OUT / part, dirs_exist_ok=True)
    assert len(evosim.load_results(OUT).summary) == 4
    with pytest.raises(ConfigError, match="belongs to another experiment"):
        run_small(OUT)


def test_a_shard_leaves_alone_the_files_that_another_is_writing():
    run_small(OUT, shard="1/3")
    unvouched = OUT / "tables/rounds/from-run-00000001-0123abcd.parquet"
    unvouched.write_text("half")
    other = FolderLocks(OUT, Shard(2, 3))
    with other.own:
        run_small(OUT, shard="3/3")
        assert unvouched.exists()
    run_small(OUT)
    assert not unvouched.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shard": "0/2"}, "should be I/N with I from 1 to N"),
        ({"shard": "3/2"}, "should be I/N"),
        ({"shard": "1/2", "overwrite": True}, "--overwrite can't go with --shard"),
        ({"workers": 0}, "workers: 0 is out of range"),
        ({"scheduler": " "}, "address is empty"),
        ({"client": 3}, "neither a scheduler's address"),
        ({"replicates": 0}, "replicates: 0 is out of range"),
        ({"out": ""}, "name is empty"),
        ({"out": __file__}, "is a file"),
        ({"out": f"{__file__}/out"}, "can't be a results folder"),
    ],
)
def test_bad_options_write_nothing(options, message, workspace):
    with pytest.raises(ConfigError, match=message):
        run_small(**{"out": OUT} | options)
    assert not list(workspace.iterdir())


def test_the_resolved_config_makes_the_same_experiment_without_its_input_file():
    Path("t.csv").write_text("Year;t\n" + "".join(f"{year};0,{year}\n" for year in range(1, 14)))
    overrides = {
        "climate.series": {"file": "t.csv", "column": "t", "time": "Year"},
        "introductions": [{"name": "no", "diet": "carnivore", "body_size": 3, "traits": ["ambush"]}],
        "scenarios": {"null": {"introductions.0.count": 3, "exposure.cold.horns": 1e-5}, "1.5": {}},
        "sweep.vary": {"species.disabled_traits": [[], ["horns"]], "climate.amplitude": "0.1:0.2:0.1"},
    }
    results = run_small(OUT, overrides, replicates=1)
    Path("t.csv").unlink()
    again = evosim.run_experiment(shlex.split(results.command)[2], out=False)
    assert again.manifest.model_dump(exclude={"config"}) == results.manifest.model_dump(exclude={"config"})
    assert_same_results(again, results)


def test_other_parquet_readers_see_every_column_of_a_table():
    run_small(OUT, shard="1/4")
    results = run_small(OUT)
    assert len(stored_files(OUT / "tables/species")) > 1
    theirs = pd.read_parquet(OUT / "tables/species").sort_values(["run", "id"], ignore_index=True)
    ours = results.table("species")
    assert set(ours.dropna(subset="lineage")["scenario"]) == {"hot"}
    pd.testing.assert_frame_equal(theirs.astype(ours.dtypes), ours)


def test_the_manifest_records_what_made_the_folder():
    run_small(OUT, seed=2**100)
    manifest = json.loads((OUT / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["model_version"]) == (4, Ecosystem.version)
    assert (manifest["seed"], manifest["config"]["rounds"]) == (2**100, SMALL["rounds"])
    assert manifest["settings"]["hot"]["climate"]["mean"] == 0.3
    assert manifest["versions"]["pandas"] == pd.__version__


def test_a_plan_grows_by_scenarios_and_keeps_its_stored_runs_and_their_numbers():
    first = run_small("out", replicates=2)
    summary, files = first.summary, stored_files("out")
    culled = {"scenarios.culled": {"changes": [{"round": 5, "remove": {"share": 0.5}}]}}
    with pytest.raises(ConfigError, match="Add the others with --grow"):
        run_small("out", culled)
    with pytest.raises(ConfigError, match="grows from 2 replicates"):
        run_small("out", culled, grow=True, replicates=1)
    with pytest.raises(ConfigError, match="a different config"):
        run_small("out", culled | {"scale": 0.02}, grow=True)
    run_small("out", culled, grow=True)
    more = culled | {"scenarios.cold": {"climate.mean": -0.2}}
    run_small("out", more, grow=True)
    Path("out/manifest.json").unlink()
    grown, whole = run_small("out", more, replicates=4), run_small("whole", more, replicates=4)

    assert files.items() <= stored_files("out").items()
    assert grown.summary[summary.columns][:8].equals(summary)
    assert (len(grown.manifest.stages), len(whole.manifest.stages), grown.missing) == (2, 0, 0)
    labels = ["scenario", "replicate", *grown.axes]
    one, other = (
        r.table("rounds").sort_values([*labels, "round"], ignore_index=True) for r in (grown, whole)
    )
    assert one.drop(columns="run").equals(other.drop(columns="run"))
    assert grown.compare("mean_species").equals(whole.compare("mean_species"))
    assert grown.replay(9).settings.has_removals
