"""Imports only point down, wherever in a module they stand."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

GROUND = {"config", "machine", "version"}
#: What each part of the package may import, beside itself.
ALLOWED = {
    "version": set(),
    "machine": set(),
    "config": set(),
    "model_base": GROUND,
    "models": {"model_base"},
    "ecosystem": GROUND | {"model_base"},
    "games": GROUND | {"model_base", "models"},
    "experiment": GROUND | {"model_base", "models"},
    "analysis": {"config"},
    "report": GROUND | {"analysis", "models", "ecosystem", "games"},
}
ALLOWED["plots"] = {"report"}
ALLOWED["api"] = set(ALLOWED)
ALLOWED["cli"] = set(ALLOWED)
ALLOWED["__init__"] = set(ALLOWED) - {"cli"}
ALLOWED["__main__"] = {"cli"}


def imports(folder):
    """Each module under the folder, with each name that it imports."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((parts, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                yield from ((parts, [*source.split("."), alias.name]) for alias in node.names)


def test_each_part_imports_only_those_below_it():
    own = [(module, [*name, "__init__"]) for module, name in imports("evosim") if name[0] == "evosim"]
    assert len(own) > 100
    upward = {
        f"{'.'.join(module)} imports {name[1]}"
        for module, name in own
        if name[1] not in {module[1], *ALLOWED[module[1]]}
    }
    assert not upward


@pytest.mark.parametrize("part", ["config", "experiment", "ecosystem", "games", "analysis"])
def test_nothing_below_the_report_draws(part):
    assert not [module for module, name in imports(f"evosim/{part}") if name[0] in ("matplotlib", "jinja2")]


def test_the_kernel_imports_nothing_else_of_the_package():
    names = {".".join(name[:3]) for _, name in imports("evosim/ecosystem/kernel") if name[0] == "evosim"}
    assert names == {"evosim.ecosystem.kernel"}
