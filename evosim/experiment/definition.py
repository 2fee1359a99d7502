"""An experiment as its user wrote it: a config, with overrides and axes laid over it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from evosim.config.errors import ConfigError, Place, Problem, collecting, unknown
from evosim.config.kinds import SEED, Text, Whole
from evosim.config.layers import KeyPath, Layer, dotted, given_twice, overlaps
from evosim.config.nodes import Node, from_python, is_map
from evosim.config.resolve import resolve
from evosim.config.schema import Settings, Shape, setting, shape_of
from evosim.config.sources import ConfigSource, read_assignment, read_config
from evosim.experiment.axes import Axis, Design, Sweep, axis_nodes, read_axis, typed_axis
from evosim.experiment.migrations import is_old_resolved_config, with_old_defaults
from evosim.model_base import Model
from evosim.models import DEFAULT_MODEL, ModelName, get_model

MOST_RUNS = 10**7
ONLY_SCENARIO = "default"


class Header(Settings):
    name: Annotated[str, Text()] | None = setting(None, "Names the results folder; the file's name if unset")
    model: Annotated[str, ModelName()] = setting(
        DEFAULT_MODEL, "The ecosystem, a game, or a model from another package"
    )
    seed: Annotated[int, SEED] = setting(0, "With the replicate's number, decides every random draw")
    replicates: Annotated[int, Whole(1, MOST_RUNS)] = setting(10, "Runs of each scenario at each sweep point")


_NOT_IN_A_CASE = {
    **dict.fromkeys(
        [*Header.model_fields, "scenarios", "sweep"],
        "belongs to the whole experiment, so no scenario or axis can set it",
    ),
    "seed": "is shared by all scenarios and points, which pairs them. For more draws, raise replicates",
}
_NOT_AT_THE_TOP = dict.fromkeys(["vary", *Design.model_fields], "belongs under `sweep`; indent it there")


@dataclass(frozen=True)
class Definition:
    """Read, but with its settings not yet checked together: `Plan` does that and raises `problems` too."""

    name: str
    model: Model[Any]
    seed: int
    replicates: int
    #: The config's own settings, then those of `--set` or `overrides`.
    base: tuple[Layer, ...]
    scenarios: Mapping[str, Layer]
    sweep: Sweep
    problems: tuple[Problem, ...]
    warnings: tuple[str, ...] = ()


@dataclass
class _Parts:
    """One layer's entries, by the part of the experiment that they describe."""

    place: Place
    header: list[tuple[str, Node]] = field(default_factory=list)
    settings: list[tuple[str, Node]] = field(default_factory=list)
    scenarios: dict[str, list[Node]] = field(default_factory=dict)
    design: list[tuple[str, Node]] = field(default_factory=list)
    vary: list[tuple[str, Node]] = field(default_factory=list)

    def node(self, entries: Sequence[tuple[str, Node]]) -> Node:
        return Node(self.place, entries=tuple(entries))


def define(
    config: ConfigSource,
    overrides: Mapping[str, Any] | None = None,
    *,
    assignments: Sequence[str] = (),
    axes: Sequence[str] = (),
    flags: Mapping[str, Any] | None = None,
    flag_prefix: str = "",
    usual: Mapping[str, Any] | None = None,
) -> Definition:
    """Read a config. `assignments` and `axes` are `KEY=VALUE` texts; `flags` that are None are ignored.

    `usual` replaces defaults of the `Header`.
    """
    problems: list[Problem] = []
    if overrides is not None and not is_map(overrides):
        raise ConfigError(f"overrides should map keys to values, but is a {type(overrides).__name__}")
    node, usual_name = read_config(config)
    laid_over = list(from_python({} if overrides is None else overrides, Place("overrides")).entries or ())
    for text in assignments:
        with collecting(problems):
            laid_over.append(read_assignment(text, "--set"))
    given = {key: value for key, value in (flags or {}).items() if value is not None}
    flagged = tuple((key, from_python(value, Place(flag_prefix + key))) for key, value in given.items())
    nodes = (node, Node(Place("overrides"), entries=tuple(laid_over)), Node(Place("flags"), entries=flagged))
    layers = [_sort_into_parts(layer, problems) for layer in nodes]

    headers = [from_python(usual or {}, Place("defaults")), *(parts.node(parts.header) for parts in layers)]
    header = _read_leniently(Header, headers, problems)
    if any(problem.key == "model" for problem in problems):
        raise ConfigError(*problems)
    model = get_model(header.model)
    section: type[Settings] = model.settings
    root = replace(shape_of(section), misplaced=_NOT_IN_A_CASE)
    # The experiment's own keys are in this shape only so that a typo can be matched with them.
    fields = {**shape_of(Header).fields, **root.fields, "scenarios": Shape(), "sweep": Shape()}
    top = replace(root, fields=fields, misplaced=_NOT_AT_THE_TOP)
    base = tuple(Layer.read(top, parts.node(parts.settings)) for parts in layers[:2])
    if is_old_resolved_config(config):
        unsaid = Layer.read(top, from_python(with_old_defaults(model.name, {}), node.place))
        base = (unsaid.under(base[0]), base[1])
    scenarios = _read_scenarios(root, layers)
    sweep = _read_sweep(root, layers, axes, header.seed, problems)
    problems += axes_that_scenarios_set(sweep.axes, scenarios)
    name = header.name or usual_name
    return Definition(name, model, header.seed, header.replicates, base, scenarios, sweep, tuple(problems))


def _sort_into_parts(node: Node, problems: list[Problem]) -> _Parts:
    parts = _Parts(node.place)
    sections: dict[str, Place] = {}

    def below(key: str, child: Node, prefix: str = "") -> Sequence[tuple[str, Node]]:
        """The entries under a key's first step, whether it is dotted or they are nested."""
        if "." in key:
            return [(key.partition(".")[2], child)]
        if (key := prefix + key) in sections:
            problems.append(Problem(given_twice(sections[key]), key, child.place))
        sections.setdefault(key, child.place)
        return _entries(child, key, problems)

    for key, child in _entries(node, "", problems):
        first = key.partition(".")[0]
        if first == "scenarios":
            named = below(key, child)
            # Only in a dotted key does a name end at a dot.
            if key.count(".") > 1:
                name, _, rest = named[0][0].partition(".")
                named = [(name, Node(child.place, entries=((rest, child),)))]
            _add_scenarios(parts, named, problems)
        elif first == "sweep":
            for name, value in below(key, child):
                if (part := name.partition(".")[0]) == "vary":
                    parts.vary += below(name, value, "sweep.")
                elif part in Design.model_fields:
                    parts.design.append((name, value))
                else:
                    message = unknown("key", name, [*Design.model_fields, "vary"])
                    problems.append(Problem(f"{message}. Axes go under `vary`", f"sweep.{name}", value.place))
        else:
            (parts.header if first in Header.model_fields else parts.settings).append((key, child))
    return parts


def _add_scenarios(parts: _Parts, named: Sequence[tuple[str, Node]], problems: list[Problem]) -> None:
    seen = set()
    for written, child in named:
        try:
            name = Text().parse(written)
            if name in seen:
                raise ValueError("is given twice; keep one")
        except ValueError as error:
            problems.append(Problem(str(error), f"scenarios.{written[:60]}", child.place))
            continue
        seen.add(name)
        parts.scenarios.setdefault(name, []).append(child)


def _entries(node: Node, key: str, problems: list[Problem]) -> Sequence[tuple[str, Node]]:
    if node.entries is None and not node.is_empty:
        found = node.describe()[:80]
        problems.append(Problem(f"expected lines of `key: value`, but found {found}", key, node.place))
    return node.entries or ()


def _read_leniently(section: Any, nodes: Sequence[Node], problems: list[Problem], prefix: str = "") -> Any:
    """A flat section, with defaults in place of its mistakes so that the search for more can go on."""
    layers = [Layer.read(section, node) for node in nodes]
    try:
        return resolve(section, layers)
    except ConfigError as error:
        problems += [replace(problem, key=prefix + problem.key) for problem in error.problems]
    return section(**{str(path[0]): value for layer in layers for path, value in layer.values.items()})


def _read_scenarios(root: Shape, layers: Sequence[_Parts]) -> dict[str, Layer]:
    scenarios: dict[str, Layer] = {}
    for parts in layers:
        for name, nodes in parts.scenarios.items():
            scenarios[name] = scenarios.get(name, Layer(root)).under(Layer.read(root, *nodes))
    return scenarios or {ONLY_SCENARIO: Layer(root)}


def _read_sweep(
    root: Shape, layers: Sequence[_Parts], typed: Sequence[str], seed: int, problems: list[Problem]
) -> Sweep:
    earlier = len(problems)
    design = _read_leniently(Design, [parts.node(parts.design) for parts in layers], problems, "sweep.")
    finder = Layer(root)
    nodes: dict[KeyPath, Node] = {}
    given = [list(axis_nodes(finder, parts.node(parts.vary))) for parts in layers]
    for layer in (*given, _typed_axes(finder, typed)):
        for index, (path, node) in enumerate(layer):
            others = (other for other, _ in layer[:index])
            if clash := next((o for o in others if overlaps(root.stored_at(path), root.stored_at(o))), None):
                finder.complain(path, node.place, f"is already an axis, as {dotted(clash)}")
            nodes[path] = node
    problems += finder.problems
    axes: list[Axis] = []
    if not any(problem.key == "sweep.design" for problem in problems):
        for path, node in nodes.items():
            with collecting(problems):
                axes.append(read_axis(root, path, node, sampled=design.design != "grid"))
    stated = [node.place for parts in layers for _, node in parts.design]
    if stated and not nodes and not finder.problems:
        problems.append(Problem("is missing, so the design has nothing to vary", "sweep.vary", stated[0]))
    if len(problems) > earlier:
        # The sound axes of a grid can still be searched for mistakes.
        return Sweep(Design(), tuple(axes) if design.design == "grid" else (), seed)
    return Sweep(design, tuple(axes), seed)


def _typed_axes(finder: Layer, texts: Sequence[str]) -> list[tuple[KeyPath, Node]]:
    place, axes = Place("command line"), []
    for text in texts:
        key, equals, values = text.partition("=")
        if not equals:
            finder.complain((text,), place, "an axis is KEY=VALUES, as in climate.period=25,50,100")
        elif found := finder.locate(key, place, (), finder.shape):
            with collecting(finder.problems):
                axes.append((found[0], typed_axis(key, values.strip(), found[1], place)))
    return axes


def axes_that_scenarios_set(axes: Sequence[Axis], scenarios: Mapping[str, Layer]) -> list[Problem]:
    message = "scenario {!r} sets this too, and the axis would undo that; keep one"
    return [
        Problem(message.format(name), axis.key, axis.place)
        for axis in axes
        for name, layer in scenarios.items()
        if layer.sets(axis.path)
    ]
