"""Imports only point down, wherever in a module they stand, and never in a circle."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

GROUND = {"config", "lazy", "machine", "processes", "version"}
#: What each part of the package may import, beside itself.
ALLOWED = {name: set() for name in GROUND} | {"model_base": GROUND}
for layer in (
    *("compiled", "inputs", "environment", "models", "analysis", "experiment"),
    *("inference", "report", "api", "explorer", "ecology"),
):
    ALLOWED[layer] = set(ALLOWED)
SHARED, MODELS = set(ALLOWED), {"ecosystem", "foodweb", "games"}
ALLOWED |= dict.fromkeys([*MODELS, "plugin"], SHARED)
ALLOWED |= dict.fromkeys(["plots", "cli"], SHARED | MODELS)
ALLOWED |= {"__init__": set(ALLOWED) - {"cli"}, "__main__": {"cli"}}


@cache
def imports(folder):
    """Each module under the folder, with each name that it imports."""
    found = []
    for path in sorted((ROOT / folder).rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found += [(parts, alias.name.split(".")) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                found += [(parts, [*source.split("."), alias.name]) for alias in node.names]
    return found


OWN = [(module, name) for module, name in imports("evosim") if name[0] == "evosim"]


def test_each_part_imports_only_those_below_it_and_no_shared_one_a_model():
    assert len(OWN) > 100
    assert not any(ALLOWED[part] & MODELS for part in SHARED)
    upward = {
        f"{'.'.join(module)} imports {name[1]}"
        for module, name in OWN
        if name[1] not in {module[1], *ALLOWED[module[1]]}
    }
    assert not upward


def test_no_modules_import_each_other_in_a_circle():
    modules = {".".join(p.relative_to(ROOT).with_suffix("").parts) for p in (ROOT / "evosim").rglob("*.py")}
    graph = {}
    for module, name in OWN:
        whole, holder = ".".join(name), ".".join(name[:-1])
        found = next(
            one for one in (whole, f"{whole}.__init__", holder, f"{holder}.__init__") if one in modules
        )
        graph.setdefault(".".join(module), set()).add(found)
    assert len(list(TopologicalSorter(graph).static_order())) > 200


@pytest.mark.parametrize(
    "part", ["config", "inputs", "environment", "experiment", "ecology", "ecosystem", "games"]
)
def test_only_reports_draw(part):
    drawing = [module for module, name in imports(f"evosim/{part}") if name[0] in ("matplotlib", "jinja2")]
    assert [module for module in drawing if "report" not in module] == []


@pytest.mark.parametrize("model", ["ecosystem", "foodweb"])
def test_a_kernel_imports_only_what_its_cache_watches(model):
    names = [name for _, name in imports(f"evosim/{model}/kernel") if name[0] == "evosim"]
    assert {name[1] if name[1] == "compiled" else ".".join(name[1:3]) for name in names} == {
        "compiled",
        f"{model}.kernel",
    }


def test_only_one_folder_uses_the_compiler():
    assert {module[1] for module, name in imports("evosim") if name[0] in ("numba", "llvmlite")} == {
        "compiled"
    }
