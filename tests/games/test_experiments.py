"""Games through the runner, with a user's bot that has to travel to other processes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import evosim


def bot_from_a_notebook(position):
    class Steady:
        def choose(self, view, actions, rng):
            return actions[position]

    return Steady()


def test_workers_resume_and_replay_give_the_same_games(tmp_path):
    players = [bot_from_a_notebook(0), "hunter", "random"]
    config = {"model": "tabletop", "players": players, "sweep": {"vary": {"traits.horns": [1, 2]}}}
    with ThreadPoolExecutor(1) as thread:
        evosim.run_experiment(config, {"replicates": 1}, out=tmp_path, client=thread)
    results = evosim.run_experiment(config, {"replicates": 3}, out=tmp_path, workers=2)
    seats = results.table("seats")
    assert seats.query("bot == 'Steady'")["seat"].tolist() == [1, 1, 2, 2, 3, 3]

    run = results.replay(5, overrides={"players": players})
    assert run.seats["score"].tolist() == seats.query("run == 5")["score"].tolist()
    assert run.transcript.startswith("Evolution: P1 (hunter), P2 (random), P3 (Steady)\n")
    with pytest.raises(evosim.ConfigError):
        evosim.run_experiment(config, {"players": [bot_from_a_notebook(-1), *players[1:]]}, out=tmp_path)
