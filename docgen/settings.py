"""The settings reference and the presets of the defaults, written from the schema."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Set
from dataclasses import replace

from evosim.config.schema import REQUIRED, Partial, Settings, Shape, shape_of
from evosim.ecosystem.settings import EcosystemSettings
from evosim.experiment.axes import Design, as_text
from evosim.experiment.definition import Header
from evosim.foodweb.settings import FoodWebSettings

_INTRODUCTION = """# Settings

Every setting is listed here, and `make docs` writes this page from the code. The pages of the
[ecosystem](model.md) and the [food web](foodweb.md) explain the terms and symbols, and each game's page
lists its own settings. [Config files](configs.md) says how to write them. In a key, `N` stands for an
item's place in a list, counted from 0, and `NAME` for a name of your choice."""


def settings_page() -> str:
    experiment = [*_rows(shape_of(Header)), *_rows(shape_of(Design), "sweep.")]
    header = ["| Key | Default | Allowed | Meaning |", "|---|---|---|---|"]
    lines = [_INTRODUCTION, "", "## Experiment", "", *header, *experiment]
    lines += ["", "## Ecosystem", "", *header, *_rows(shape_of(EcosystemSettings))]
    lines += ["", "## Food web", "", *header, *_rows(shape_of(FoodWebSettings))]
    return "\n".join(lines) + "\n"


def default_preset() -> str:
    return _preset("ecosystem", EcosystemSettings, {}, {"rounds", "climate.amplitude"})


def food_web_preset() -> str:
    dependent = {"rounds", "temperature", "climate.sd", "species.immigration"}
    return _preset("food web", FoodWebSettings, {"name": "foodweb", "model": "foodweb"}, dependent)


def _preset(model: str, section: type[Settings], header: Mapping[str, str], dependent: Set[str]) -> str:
    """The `dependent` keys are comments, or they would override the defaults that other settings bring."""
    fields = shape_of(Header).fields.items()
    first = Shape(fields={key: replace(one, default=header.get(key, one.default)) for key, one in fields})
    opening = [
        f"# Every {model} setting at its default, with what it means.",
        "# Delete what you don't change.",
    ]
    return "\n".join([*opening, "", *_commented(first), *_commented(shape_of(section), dependent), ""])


def _default(shape: Shape) -> str:
    return (
        "none"
        if shape.default is None
        else as_text(shape.default).removesuffix(".0").replace(".0,", ",").replace(".0}", "}")
    )


def _rows(section: Shape, prefix: str = "") -> Iterator[str]:
    for name, shape in section.fields.items():
        key, items = (
            prefix + name,
            shape.item if shape.item and shape.item.section else None,
        )
        if shape.section and issubclass(shape.section, Partial):
            allowed = ", ".join(f"`{leaf}`" for leaf, _ in shape.leaves())
            yield f"| `{key}` | `{{}}` | a map from {allowed} | {shape.description} |"
            continue
        if not shape.section or shape.optional:
            default = "required" if shape.default is REQUIRED else f"`{_default(shape)}`"
            allowed = (
                ("a list of maps" if shape.is_list else "a map of maps")
                if items
                else "a map"
                if shape.section
                else shape.allowed
            )
            yield f"| `{key}` | {default} | {allowed} | {shape.description} |"
        yield from (
            _rows(items, f"{key}.{'N' if shape.is_list else 'NAME'}.") if items else _rows(shape, f"{key}.")
        )


def _commented(section: Shape, dependent: Set[str] = frozenset(), prefix: str = "") -> Iterator[str]:
    indent = "  " * prefix.count(".")
    for name, shape in section.fields.items():
        nested = shape.section is not None and not shape.optional
        text = shape.description if nested else f"{shape.description} ({shape.allowed})"
        if nested:
            yield ""
        yield from textwrap.wrap(text, 100, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")
        mark = "# " if prefix + name in dependent else ""
        yield f"{indent}{mark}{name}:" + ("" if nested else f" {_default(shape)}")
        if nested:
            yield from _commented(shape, dependent, f"{prefix}{name}.")
