"""A public name never goes, and a call that worked goes on working."""

import ast
import re
from pathlib import Path

import pytest

from docgen.api import MODULES, public_names

#: Only ever add lines to it. A name may stand twice, if it has gained arguments.
PROMISED = Path(__file__).with_name("promised.txt").read_text(encoding="utf-8").splitlines()
TODAY = {name.path: name for module in MODULES for name in public_names(module)}


def arguments(signature):
    """Those by position, those by keyword only, each with its default, and the starred ones."""
    found = ast.parse(f"def f{signature}: ...").body[0].args
    defaults = [None] * (len(found.args) - len(found.defaults)) + found.defaults

    def spelt(names, values):
        return [(name.arg, value and ast.unparse(value)) for name, value in zip(names, values, strict=True)]

    starred = {star for star, given in (("*", found.vararg), ("**", found.kwarg)) if given}
    return spelt(found.args, defaults), spelt(found.kwonlyargs, found.kw_defaults), starred


def still_takes(old, new):
    (placed, named, starred), (placed_now, named_now, starred_now) = arguments(old), arguments(new)
    # A keyword that had to be given may gain a default.
    named_now = [(name, None if (name, None) in named else default) for name, default in named_now]
    added = {*placed_now, *named_now} - {*placed, *named}
    return (
        placed_now[: len(placed)] == placed
        and {*named} <= {*placed_now, *named_now}
        and starred <= starred_now
        and all(default is not None for _, default in added)
    )


def test_every_promised_name_is_there_and_takes_what_it_took():
    for line in PROMISED:
        path, bracket, rest = line.partition("(")
        assert path in TODAY
        now = TODAY[path].signature
        assert still_takes(bracket + rest, str(now)) if bracket else now is None, line


def test_every_public_name_is_promised_as_it_stands():
    assert {f"{path}{name.signature or ''}" for path, name in TODAY.items()} - set(PROMISED) == set()


def test_every_public_function_and_class_says_what_it_is():
    assert [path for path, name in TODAY.items() if not name.doc and not path.endswith(".TRAITS")] == []


def undescribed(parameters, doc):
    """A parameter is described where it stands in backticks, or before a line's colon, perhaps in a list."""
    listed = {name for names in re.findall(r"^[- ]*([\w, ]+):", doc, re.M) for name in names.split(", ")}
    return set(parameters) - listed - set(re.findall(r"`\**(\w+)", doc))


def test_every_public_parameter_is_described():
    assert undescribed("abcde", "The `a` of e.\n\nb, c: like d.") == {"d", "e"}
    # The contract's docstring describes once what most of its methods take.
    shared = {"settings", "request", "study"}
    assert not undescribed(shared, TODAY["evosim.plugin.Model"].doc)
    lacking = {
        path: undescribed(name.signature.parameters, name.doc) - (shared if ".Model." in path else set())
        for path, name in TODAY.items()
        if name.signature
    }
    assert {path: names for path, names in lacking.items() if names} == {}


@pytest.mark.parametrize(
    ("new", "works"),
    [
        ("(a, b=1, c=2, *, k=0, j=1, **rest)", True),
        ("(a, b=1, k=0, **rest)", True),
        ("(a, b=2, *, k=0, **rest)", False),
        ("(a, c=2, b=1, *, k=0, **rest)", False),
        ("(a, *, b=1, k=0, **rest)", False),
        ("(a, b=1, *, k=0, j, **rest)", False),
        ("(a, b=1, **rest)", False),
        ("(a, b=1, *, k=0)", False),
    ],
)
def test_the_check_tells_a_break_from_an_addition(new, works):
    assert still_takes("(a, b=1, *, k=0, **rest)", new) == works
