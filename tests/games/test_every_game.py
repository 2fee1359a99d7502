"""What must hold for every game in `evosim.models`."""

import copy
import io
import pickle
from importlib import import_module

import pytest

from evosim.config.resolve import read_settings
from evosim.config.schema import shape_of
from evosim.games.game import game_names
from evosim.games.interface import TURN_CAP, IllegalAction
from evosim.games.rng import Rng
from evosim.games.terminal import Terminal
from evosim.model_base import Request, arrow_schema
from evosim.models import get_model
from tests.games import toy
from tests.games.random_play import play_checked


@pytest.fixture(params=["bids", *game_names()])
def game(request):
    return toy.MODEL if request.param == "bids" else get_model(request.param)


@pytest.fixture
def hooks(game):
    return toy if game is toy.MODEL else import_module(f"tests.games.{game.name}.hooks")


@pytest.fixture
def settings(game, hooks):
    return read_settings(game.settings, hooks.CONFIGS[0])


def changed(settings, **changes):
    return settings.model_copy(update=changes)


def test_random_games_end_conserve_everything_and_keep_secrets(game, hooks):
    disturbed = 0
    for config in hooks.CONFIGS:
        settings = read_settings(game.settings, config)
        disturbed += sum(play_checked(game, hooks, settings, seed)[1] for seed in range(hooks.GAMES))
    assert disturbed or hooks.disturb is None, "`disturb` never changed anything"


def test_a_seed_repeats_whether_or_not_the_game_is_narrated(game, settings):
    settings = changed(settings, players=("heuristic", *settings.players[1:]))
    stored = game.simulate(settings, Request(5, 3))
    replayed = game.simulate(pickle.loads(pickle.dumps(settings)), Request(5, 3, detailed=True))
    assert replayed.summary == stored.summary
    assert all(
        replayed.tables[name].to_pydict() == table.to_pydict() for name, table in stored.tables.items()
    )
    other = game.simulate(settings, Request(6, 3, detailed=True))
    assert other.tables["transcript"] != replayed.tables["transcript"]


def test_tables_are_as_declared(game, settings):
    columns = dict(game.columns(settings))
    outcome = game.simulate(settings, Request())
    reserved = {"run", "scenario", "replicate", *(key for key, _ in shape_of(game.settings).leaves())}
    assert not reserved & {name for table in columns.values() for name in table}
    assert set(game.headline) <= set(outcome.summary) == set(columns.pop("summary"))
    assert {name: table.schema for name, table in outcome.tables.items()} == {
        name: arrow_schema(table) for name, table in columns.items()
    }


def test_every_named_bot_plays(game, settings):
    search = changed(settings.search, playouts=2, candidates=2, horizon=1)
    for name in shape_of(game.settings).fields["players"].item.kind.names:
        brief = changed(settings, players=(name, *settings.players[1:]), search=search, turn_cap=3)
        assert game.simulate(brief, Request()).tables["seats"]["bot"][0].as_py() == name


def test_a_capped_game_has_no_winner(game, settings):
    outcome = game.simulate(changed(settings, turn_cap=1), Request())
    assert (outcome.summary["ending"], outcome.summary["capped"]) == (TURN_CAP, True)
    assert not any(outcome.tables["seats"]["won"].to_pylist())


def test_an_illegal_action_is_refused_and_changes_nothing(game, settings):
    state = game.new_game(settings)
    before = state.view(state.seat)
    with pytest.raises(IllegalAction):
        state.apply("flip the table")
    assert state.view(state.seat) == before


def test_a_view_is_a_snapshot_that_neither_play_nor_play_outs_change(game, settings):
    rng = Rng(1)
    state = game.new_game(settings)
    kept = []
    while not state.result and len(kept) < 30:
        view = state.view(state.seat)
        kept.append((view, copy.deepcopy(view, {id(settings): settings})))
        guessed = view.guess(rng)
        for _ in range(10):
            if not guessed.result:
                guessed.apply(rng.choice(guessed.legal_actions()))
        assert 0 <= guessed.value(view.seat) <= 1
        assert state.view(state.seat) == kept[-1][1]
        state.apply(rng.choice(state.legal_actions()))
    assert all(view == saved for view, saved in kept)


def test_a_person_can_play_to_the_end(game, settings, monkeypatch, capsys):
    rng = Rng(2)
    answers = "?\nh\nt\n" + "".join(f"{1 + rng.below(9)}\n" for _ in range(50_000))
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    Terminal(game, settings, {0: "Ada"}, seed=1).play()
    assert "Game over" in capsys.readouterr().out
