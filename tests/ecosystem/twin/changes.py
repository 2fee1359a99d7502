"""The settings of each round, found by making the changes one round at a time."""

import copy
import math
from fractions import Fraction

from tests.ecosystem.twin.traits import usual


def settings_by_round(settings):
    """A list with the settings of every round from 0 on."""
    found, ramps = [settings], {}
    for t in range(1, settings.rounds + 1):
        now = copy.deepcopy(found[-1]) if settings.changes else settings
        for change in settings.changes:
            for path, new in leaves(change.set.model_dump(exclude_none=True)) if change.round == t else ():
                if path[0] == "traits":
                    vars(now)["traits"] = now.traits | {
                        path[1]: usual(path[1]) | dict(now.traits.get(path[1], {}))
                    }
                ramps[path] = (t, change.over, value_at(now, path), new)
                put(now, path, step(t, *ramps[path]))
        for path, ramp in ramps.items():
            put(now, path, step(t, *ramp))
        found.append(now)
    return found


def step(t, start, over, old, new):
    k = t - start
    if k + 1 >= over:
        return new
    if isinstance(new, int):
        return math.floor(old + Fraction((new - old) * (k + 1), over) + Fraction(1, 2))
    return old + (new - old) * (k + 1) / over


def leaves(values, path=()):
    for key, value in values.items():
        yield from leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]


def contents(holder):
    return holder if isinstance(holder, dict) else vars(holder)


def value_at(holder, path):
    for key in path:
        holder = contents(holder).get(key, 0.0)
    return holder


def put(settings, path, value):
    contents(value_at(settings, path[:-1]))[path[-1]] = value


def matches(removal, species):
    return (
        removal.diet in (None, species.diet)
        and removal.body_size in (None, species.body_size)
        and removal.trait in (None, *species.traits)
        and removal.name in (None, species.name)
    )
