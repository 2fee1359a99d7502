"""However a run is cut, branched, saved or pickled, it is the unbroken run."""

import copy
import io
import json
import os
import pickle
import shutil
import signal
import sys
import zipfile
from operator import attrgetter
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evosim
from evosim.ecosystem.model import MODEL
from evosim.model_base import Request
from tests.ecosystem.random_settings import EXTENSIONS, add_landscape, extended_model
from tests.ecosystem.runs import settings_of

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
SMALL = {"rounds": 30, "scale": 0.05, "climate": {"period": 10, "terms": 3, "amplitude": 0.5}}


def assert_same(run, other):
    assert run.tables == other.tables
    pd.testing.assert_series_equal(run.summary, other.summary, check_exact=True)
    for name in run.tables:
        pd.testing.assert_frame_equal(run.table(name), other.table(name), check_exact=True, obj=name)


def edit(rng, world):
    rng.choice(
        [
            lambda: world.remove(diet=rng.choice([None, "carnivore"]), share=rng.choice([0.5, 1])),
            lambda: world.set(
                {"species.arrivals": rng.randrange(9), "climate.mean": 0.1}, over=rng.choice([1, 4])
            ),
            lambda: world.set({"exposure.heat.horns": 2, "predation.size_pass": 0.7}),
            lambda: world.set({"descent.share": rng.choice([0, 0.8])}),
            lambda: world.introduce(
                rng.choice(["moa", "new"]), "herbivore", 3, ["horns"], rng.randrange(400)
            ),
        ]
    )()


@settings(max_examples=90)
@given(seed=st.integers(0, 2**63 - 1))
def test_any_way_through_a_run_gives_the_unbroken_runs_tables(seed, tmp_path_factory):
    rng, file = Random(seed), tmp_path_factory.mktemp("saved") / "run.evosim"
    extensions = [name for name in EXTENSIONS if rng.random() < 0.5]
    config = extended_model(rng, rng.choice([0, 3, 30, 300]), rng.choice([1, 5, 20, 130]), extensions)
    if config["species"]["initial"] < 300 and rng.random() < 0.5:
        add_landscape(rng, config)
    config["measures"] = {"furred": {"table": "traits", "column": "species", "where": {"trait": "heavy_fur"}}}
    world, last = evosim.start(config, seed=seed, replicate=2), config["rounds"]
    for _ in range(rng.randint(1, 8)):
        world.advance(rng.randint(0, min(last - world.round, 1 + last // 3)))
        if world.round < last and rng.random() < 0.4:
            edit(rng, world)
        left, world = (
            world,
            rng.choice(
                [
                    evosim.World.branch,
                    copy.copy,
                    lambda one: pickle.loads(pickle.dumps(one)),
                    lambda one: evosim.resume(one.save(file)),
                ]
            )(world),
        )
        # What is left behind goes its own way, or is looked at.
        if left.round < last and rng.random() < 0.5:
            left.remove(share=0.5).finish()
        else:
            world.so_far()
    assert_same(world.finish(), evosim.simulate(json.loads(json.dumps(world.config)), replicate=2))


@pytest.mark.parametrize("every", [1, 4])
@pytest.mark.parametrize("now", [3, 8, 17])
def test_so_far_is_the_run_that_ends_now(every, now):
    config = SMALL | {
        "descent.share": 0.5,
        "record": {"every": every, "burn_in": 2, "tables": ["all", "catches"]},
    }
    config |= {"energy": "conserved", "measures": {"top": {"column": "births", "statistic": "max"}}}
    assert_same(evosim.start(config).advance(now).so_far(), evosim.simulate(config, {"rounds": now}))


def test_a_summary_of_no_rounds_is_missing():
    world = evosim.start(SMALL, {"record.burn_in": 5, "measures.mine.column": "species"})
    for rounds in (0, 5):
        run = world.advance(rounds).so_far()
        assert run.summary.isna().all()
        assert run.rounds["round"].tolist() == list(range(rounds + 1))
    assert world.advance().so_far().summary["mine"] == len(world.community)


def test_the_community_is_the_living_of_the_species_table():
    world = evosim.start(SMALL).advance(12)
    run, shared = world.so_far(), ["id", "diet", "body_size", "traits", "age"]
    living = run.species[run.species["died"].isna()].rename(columns={"rounds_survived": "age"})
    pd.testing.assert_frame_equal(world.community[shared], living[shared].reset_index(drop=True))
    assert world.community["population"].equals(
        run.abundances.query("round == 12")["population"].reset_index(drop=True)
    )


def test_edits_take_effect_in_the_next_round_changes_first():
    world = evosim.start(SMALL).advance(10)
    world.introduce(name="wolf", diet="carnivore", body_size=6, traits=["hibernation", "hard_shell"], count=3)
    world.remove(diet="carnivore").set({"species.carnivore_share": 0})
    assert (world.community["diet"] == "carnivore").sum() > 3
    run = world.advance().so_far()
    carnivores = run.species.query("diet == 'carnivore' and arrived == 11")
    assert len(carnivores) == 3
    assert "removed" not in set(carnivores["cause"])
    assert set(world.community.query("diet == 'carnivore'")["id"]) <= set(carnivores["id"])


def test_what_cannot_be_done_is_refused_and_leaves_the_world_as_it_was():
    world = evosim.start(SMALL).advance(5)
    for mistake, message in (
        (lambda: world.advance(26), "can advance by 25 at most"),
        (lambda: world.advance(-1), "out of range"),
        (lambda: world.set({"rounds": 99}), "can't be changed during a run"),
        (lambda: world.remove(trait="horn"), "Did you mean 'horns'"),
        (lambda: world.introduce("x", "herbivore", 1, ["ambush"]), "a herbivore can't have ambush"),
        (lambda: evosim.start({"model": "tabletop"}), "only an ecological model"),
    ):
        with pytest.raises(evosim.ConfigError, match=message):
            mistake()
    assert_same(world.finish(), evosim.simulate(SMALL))
    with pytest.raises(evosim.ConfigError, match="no round left"):
        world.remove()


def test_a_saved_run_needs_no_other_file_and_replaces_no_users(workspace):
    Path("t.csv").write_text("T\n0.1\n0.3\n0.2\n")
    config = {"scale": 0.05, "climate.series": {"file": "t.csv", "column": "T", "rounds_per_row": 5}}
    world, whole = evosim.start(config), evosim.simulate(config)
    with zipfile.ZipFile("mine.zip", "w") as archive:
        archive.writestr("run.json", '{"format": "my own"}')
    for taken, message in {"t.csv": "left as it is", "mine.zip": "left as it is", "": "is a folder"}.items():
        with pytest.raises(evosim.ConfigError, match=message):
            world.save(taken)
    moved = shutil.move(world.save("run.evosim"), "moved.evosim")
    Path("t.csv").unlink()
    evosim.resume(moved).advance(4).save(moved)
    assert evosim.resume(moved).round == 4
    assert_same(evosim.resume(moved).finish(), whole)


@pytest.mark.parametrize("landscape", [None, {"rows": 2, "columns": 2}])
def test_ctrl_c_at_any_line_leaves_the_world_between_two_rounds(landscape):
    config = SMALL | {"rounds": 2, "descent.share": 0.5, "record.tables": ["all", "catches"]}
    start = evosim.start(config, {"landscape": landscape}, threads=1)
    whole, lines, stopped_in = start.branch().finish(), set(), set()
    counted_between_rounds = ["rounds", "lineages", "combinations", "catches"]

    def interrupt_at_a_new_line(frame, event, _):
        line = (frame.f_code.co_filename, frame.f_lineno)
        if not line[0].endswith(("simulation.py", "tables.py", "landscape.py")):
            return None
        if line not in lines:
            lines.add(line)
            sys.settrace(None)
            os.kill(os.getpid(), signal.SIGINT)
        return interrupt_at_a_new_line

    while True:
        world, tracer = start.branch(), sys.gettrace()
        sys.settrace(interrupt_at_a_new_line)
        try:
            world.advance(2)
            break
        except KeyboardInterrupt:
            stopped_in.add(world.round)
        finally:
            sys.settrace(tracer)
        run = world.finish()
        assert all(run.table(name).equals(whole.table(name)) for name in counted_between_rounds)
    assert len(lines) > 40
    assert 1 in stopped_in
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_edits_in_every_round_give_the_unbroken_run_and_spoil_no_branch():
    world = evosim.start(SMALL, {"descent.share": 0.3})
    twig = world.advance(3).branch()
    while world.round < 30:
        world.set({"species.arrivals": 300 + 70 * (world.round % 5)}, over=3).remove(share=0.1).advance()
    assert_same(world.finish(), evosim.simulate(world.config))
    assert_same(twig.finish(), evosim.simulate(twig.config))


@given(seed=st.integers(0, 2**32))
def test_the_few_stages_hold_every_extreme(seed):
    rng, keys = Random(seed), ["climate.mean", "descent.share"]
    changes = [
        {"round": rng.randint(1, 14), "over": rng.choice([1, 5]), "set": {rng.choice(keys): rng.random()}}
        for _ in range(rng.randint(1, 12))
    ]
    found = settings_of({"rounds": 12, "changes": changes})
    for key in keys:
        every_round = [attrgetter(key)(found.schedule.at(now)) for now in range(13)]
        stages = list(map(attrgetter(key), found.stages))
        assert (min(stages), max(stages)) == (min(every_round), max(every_round))
        for first in (0, 7):
            assert found.schedule.numbers(key, np.arange(first, 13)).tolist() == every_round[first:]
    one_by_one = settings_of({"rounds": 12})
    for change in changes:
        one_by_one = one_by_one.with_entry("changes", change)
    assert one_by_one.schedule.moves == found.schedule.moves


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile("other.evosim", "w") as archive:
        for member, content in members.items():
            archive.writestr(member, change(content) if member == name else content)
    return "other.evosim"


def as_npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def test_a_damaged_or_foreign_file_gets_a_clear_error(workspace):
    whole = evosim.start(SMALL).advance(9).save("run.evosim").read_bytes()
    middle = whole.index(b"community.traits.npy") + 80
    for content in (whole[:middle], whole[:-1], whole[:middle] + bytes(9) + whole[middle + 9 :]):
        Path("bad.evosim").write_bytes(content)
        with pytest.raises(evosim.DamagedFile, match=r"bad\.evosim is damaged"):
            evosim.resume("bad.evosim")
    for name, change in (
        ("community.id.npy", lambda old: as_npy(np.load(io.BytesIO(old)) + 10**9)),
        ("community.traits.npy", lambda old: as_npy(np.load(io.BytesIO(old))[1:])),
        ("community.stored_food.npy", lambda old: as_npy(np.array([print], object))),
    ):
        with pytest.raises(evosim.DamagedFile):
            evosim.resume(rewritten("run.evosim", name, change))
    with pytest.raises(evosim.ConfigError, match="has format version 9"):
        evosim.resume(
            rewritten(
                "run.evosim",
                "run.json",
                lambda old: old.replace(b'format_version": ', b'format_version": 9'),
            )
        )
    for content in (b"", b"rounds: 5", pickle.dumps(evosim.start(SMALL))):
        Path("bad.evosim").write_bytes(content)
        with pytest.raises(evosim.ConfigError, match="is not a run that evosim saved"):
            evosim.resume("bad.evosim")
    with pytest.raises(evosim.ConfigError, match="can't be read"):
        evosim.resume("none.evosim")


def test_an_introduction_is_by_default_one_species_of_one_head_with_no_traits():
    (design,) = evosim.start(SMALL).introduce("moa", "herbivore", 3).settings.introductions
    assert (design.body_size, design.traits, design.count, design.population) == (3, (), 1, 1)


@pytest.mark.parametrize("played", [4, 10])
def test_a_field_that_a_saved_run_lacks_is_0_for_the_species_that_had_ended(played):
    settings, request = settings_of({"rounds": 10, "scale": 0.01}), Request(detailed=True)
    run = MODEL.begin(settings, request)
    run.play_to(played)
    older = {name: held for name, held in run.state().items() if name != "lives.peak_population"}
    resumed = MODEL.begin(settings, request).restore(older)
    resumed.play_to(10)
    species = resumed.table("species").to_pandas()
    ended = species["died"].fillna(10) <= played
    assert ended.any()
    assert ((species["peak_population"] == 0) == ended).all()
