import functools
import os
import subprocess
import sys

import pytest

from evosim.config.errors import ConfigError
from evosim.config.resolve import read_settings
from evosim.config.schema import fingerprint, label
from evosim.games.settings import OwnBot
from evosim.model_base import Request, RunError
from tests.games.toy import MODEL, BidSettings

SOURCE = """
import dataclasses, numpy
LIMIT = 1
def helper(actions):
    return [action for action in actions if str(action) not in {"a", "b", "c"}]
@dataclasses.dataclass
class Mine:
    greed: float
    weights: object
    def choose(self, view, actions, rng):
        return helper(actions)[-LIMIT]
bot = Mine(0.5, numpy.array([1.0, 2.0]))
"""


def lowest(view, actions, rng):
    return min(actions)


def nth(view, actions, rng, n):
    return actions[n]


class Counting:
    name = "<counting> bot"
    calls = 0

    def choose(self, view, actions, rng):
        self.calls += 1
        return actions[self.calls % len(actions)]


def with_bots(*bots):
    return read_settings(BidSettings, {"players": [*bots, "random"]})


def digest(source):
    space = {"__name__": "__main__"}
    exec(source, space)
    return OwnBot(space["bot"]).digest


@pytest.mark.parametrize(
    ("bot", "name"),
    [
        (lowest, "lowest"),
        (Counting, "<counting> bot"),
        (Counting(), "<counting> bot"),
        (functools.partial(nth, n=0), "nth"),
    ],
)
def test_a_function_class_or_object_plays_under_its_name_and_remembers_no_other_game(bot, name):
    settings = with_bots(bot)
    first, again = (MODEL.simulate(settings, Request()).tables for _ in range(2))
    assert first["seats"]["bot"].to_pylist() == [name, "random"] == list(map(label, settings.players))
    assert first["bids"] == again["bids"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.5", "0.6"), ("2.0", "2.5"), ("LIMIT = 1", "LIMIT = 2"), ('"c"', '"d"'), ("[-LIMIT]", "[LIMIT]")],
)
def test_the_digest_follows_parameters_code_helpers_and_constants(old, new):
    assert digest(SOURCE.replace(old, new)) != digest(SOURCE)


def test_the_digest_ignores_layout_and_the_process():
    script = f"{SOURCE}\nfrom evosim.games.settings import OwnBot\nprint(OwnBot(bot).digest)"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == digest(SOURCE) == digest("# A comment\n\n" + SOURCE)


def test_a_bot_can_give_its_own_digest():
    bots = Counting(), Counting()
    bots[0].digest = bots[1].digest = "version 1"
    bots[1].calls = 9
    assert fingerprint(OwnBot(bots[0])) == fingerprint(OwnBot(bots[1]))


def test_changing_a_bot_afterwards_changes_no_settings():
    bot = Counting()
    settings = with_bots(bot)
    bot.calls = 1
    assert settings == with_bots(Counting()) != with_bots(bot)
    assert MODEL.simulate(settings, Request()) == MODEL.simulate(with_bots(Counting()), Request())


def random(view, actions, rng):
    return actions[0]


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        ([object()], "object can't play"),
        ([lambda view: None], r"a bot is a function \(view, actions, rng\)"),
        ([random], "'random' is a built-in bot"),
        ([functools.partial(nth, n=0), functools.partial(nth, n=1)], "two different bots have one name"),
    ],
)
def test_a_wrong_bot_is_refused(bots, message):
    with pytest.raises(ConfigError, match=message):
        with_bots(*bots)


def test_an_illegal_choice_fails_the_run_and_names_the_seat():
    with pytest.raises(RunError, match=r"the bot in seat 1 must return one of its actions\. None is not"):
        MODEL.simulate(with_bots(lambda view, actions, rng: None), Request())
