"""The explorer itself: it runs what the controls ask for, and keeps all its parts showing that run."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from evosim.api.display import as_html
from evosim.api.run import Run, simulate
from evosim.config.errors import ConfigError, EvosimWarning, unknown
from evosim.config.layers import dotted
from evosim.config.resolve import as_written, superseded_in
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import ONLY_SCENARIO, Definition, Header
from evosim.explorer.browser import Canvas, Recipe
from evosim.explorer.chart import ceiling, figure_of
from evosim.explorer.sliders import Control, Wanted, choose_sliders, shown, value_in
from evosim.explorer.view import AMPLITUDE, REPLICATE, SPREAD, View
from evosim.model_base import RunError
from evosim.models import DEFAULT_MODEL

#: Without a config, runs are this short so that the picture follows the slider at once.
ROUNDS = 300


@dataclass(frozen=True)
class Trial:
    """The arguments of `explore`, with the sliders that have `moved` since."""

    config: ConfigSource
    definition: Definition
    given: Mapping[str, Any]
    replicate: int
    threads: int | None
    scenario: str | None = None
    moved: Mapping[str, Any] = field(default_factory=dict)

    @property
    def scenarios(self) -> list[str]:
        """Those that the config names."""
        named = self.definition.scenarios
        unnamed = list(named) == [ONLY_SCENARIO] and not named[ONLY_SCENARIO].values
        return [] if unnamed and self.scenario is None else list(named)

    @property
    def overrides(self) -> dict[str, Any]:
        """With the scenario spelt out, since `simulate` would lay it over the sliders."""
        layer = self.definition.base[1]
        if self.scenario is not None:
            layer = layer.under(self.definition.scenarios[self.scenario])
        if problems := [*self.definition.problems, *self.definition.base[0].problems, *layer.problems]:
            raise ConfigError(*problems)
        # Some overrides, such as `replicates`, are no settings.
        others = (*Header.model_fields, "scenarios", "sweep")
        given = {k: v for k, v in self.given.items() if k.split(".")[0] in others} | as_written(layer)
        if self.moved.get(SPREAD) is not None:
            given.pop(AMPLITUDE, None)
        short = self.config is None and "rounds" in self.definition.model.settings.model_fields
        return ({"rounds": ROUNDS} if short else {}) | given | dict(self.moved)

    def with_value(self, key: str, value: Any, spread_is_set: bool) -> Trial:
        """Of the amplitude and the spread, the one that was moved last counts."""
        if key == REPLICATE:
            return replace(self, replicate=value)
        moved = {**self.moved, key: value}
        if key == SPREAD:
            moved.pop(AMPLITUDE, None)
        elif key == AMPLITUDE and (spread_is_set or SPREAD in moved):
            moved[SPREAD] = None
        return replace(self, moved=moved)

    def with_scenario(self, name: str | None) -> Trial:
        """Sliders stay where they were put, unless they would hide how the scenarios differ."""
        if name is not None and (name := str(name)) not in self.definition.scenarios:
            raise ConfigError(unknown("scenario", name, self.definition.scenarios))
        varied = {key for layer in self.definition.scenarios.values() for key in map(dotted, layer.values)}
        if varied & {AMPLITUDE, SPREAD}:
            varied |= {AMPLITUDE, SPREAD}
        if any(key.startswith("landscape") for key in varied):
            # The next scenario may have no landscape.
            varied |= {key for key in self.moved if key.startswith(("landscape.", "dispersal."))}
        return replace(self, scenario=name, moved={k: v for k, v in self.moved.items() if k not in varied})

    def play(self) -> tuple[Run, list[str]]:
        """The run, and what it warned of."""
        seed = self.definition.seed
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", EvosimWarning)
            run = simulate(self.config, self.overrides, seed, self.replicate, threads=self.threads)
        return run, [str(warning.message) for warning in caught if warning.category is EvosimWarning]


class Explorer:
    """Sliders and curves, as `explore` gives them.

    - `run`: The `Run` on show.
    - `kept`: The `Run` that is drawn dashed beside it, or None.
    - `recipe`: Texts that repeat the run on show: `recipe.call` in Python, and `recipe.yaml` as a config.
    - `widget`: The ipywidgets box that holds it all, for a layout of your own.
    """

    def __init__(self, trial: Trial, sliders: Wanted | None) -> None:
        # The controls stand at `_asked`, which differs from `_shown` if it can't run.
        self._first = self._asked = self._shown = trial
        self._model, self._wanted = trial.definition.model, sliders
        self.run, self._warnings = trial.play()
        self._view: View = self._model.explorer_view(self.run)
        self.kept: Run | None = None
        self._failure, self._tries, self._resets = "", 0, 0
        self.controls: dict[str, Control] = {}
        self._lay_out()
        self._set_controls()
        self._draw()

    @property
    def sliders(self) -> dict[str, Any]:
        """The widgets by setting. Give one a `value` to move it."""
        return {key: control.input for key, control in self.controls.items()}

    @property
    def config(self) -> dict[str, Any]:
        """The whole config of the run on show, with its seed, as a plain mapping."""
        model = {} if self._model.name == DEFAULT_MODEL else {"model": self._model.name}
        return {**model, "seed": self.run.seed, **self._model.as_config(self.run.settings)}

    @property
    def replicate(self) -> int:
        """The replicate on show, to give to `simulate` with the `config`."""
        return self.run.replicate

    @property
    def overrides(self) -> dict[str, Any]:
        """What the run on show lays over the config that `explore` was given."""
        return self._shown.overrides

    @property
    def scenario(self) -> str | None:
        """The scenario on show. Set it to choose another."""
        return self._shown.scenario

    @scenario.setter
    def scenario(self, name: str | None) -> None:
        if name != self._asked.scenario:
            self._try(self._asked.with_scenario(name))

    def keep(self) -> None:
        """Hold on to the run on show, to compare the next ones with."""
        self.kept = self.run
        self._draw()

    def forget(self) -> None:
        """Let go of the kept run."""
        self.kept = None
        self._draw()

    def reset(self) -> None:
        """Go back to the first run, with no zoom and the sliders' own ranges. The kept run stays."""
        self._resets += 1
        self._try(self._first, reset=True)

    def _lay_out(self) -> None:
        """All but the recipe fits a window of 1366 × 768."""
        self.buttons = {}
        for action, name, tooltip in (
            (self.keep, "Keep this run", "Draw it dashed from now on"),
            (self.forget, "Forget kept run", "Take the dashed lines away"),
            (self.reset, "Reset", "Put every setting and the zoom back to how they started"),
        ):
            self.buttons[action.__name__] = button = widgets.Button(description=name, tooltip=tooltip)
            button.on_click(lambda _, action=action: action())
        scenarios = {name: name for name in self._first.scenarios}
        self.menu = widgets.Dropdown(
            options=[("(no scenario)", None), *scenarios.items()],
            index=[None, *scenarios].index(self.scenario),
            description="Scenario",
            style={"description_width": "88px"},
        )
        self.menu.observe(lambda change: setattr(self, "scenario", change["new"]), "value")
        self.canvas, self.status, self._texts = Canvas(), widgets.HTML(), widgets.HTML()
        self._rows = widgets.VBox().add_class("evosim-sliders")
        results = widgets.VBox([self.canvas, self.status]).add_class("evosim-results")
        bar = widgets.HBox([*([self.menu] if scenarios else []), *self.buttons.values()])
        body = widgets.HBox([self._rows, results], layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([bar, body, self._texts]).add_class("evosim-explorer")

    def _move(self, key: str, value: Any) -> None:
        self._try(self._asked.with_value(key, value, spread_is_set=AMPLITUDE in self._idle))

    def _try(self, trial: Trial, reset: bool = False) -> None:
        self._asked = trial
        self.menu.value = trial.scenario
        try:
            self.run, self._warnings = trial.play()
        except (ConfigError, RunError) as error:
            # ipywidgets would hide it.
            self._failure = f"These settings can't run, so the picture is of the last that could: {error}"
        else:
            self._shown, self._failure, self._view = trial, "", self._model.explorer_view(self.run)
            self._tries += 1
            self._set_controls(reset)
        self._draw()

    def _set_controls(self, reset: bool = False) -> None:
        sliders = choose_sliders(self.run, self._view, self._wanted)
        # A scenario can bring sliders of its own.
        if [slider.key for slider in sliders] != list(self.controls):
            before, self.controls = self.controls, {}
            groups: dict[str, list[Any]] = {}
            for slider, title in sliders.items():
                control = before.get(slider.key) or Control(slider, self.run, self._move, self._say)
                self.controls[slider.key] = control
                groups.setdefault(title, [widgets.HTML(f"<b>{escape(title)}</b>")]).append(control.row)
            self._rows.children = [row for rows in groups.values() for row in rows]
        self._idle = set(map(dotted, superseded_in(self.run.settings)))
        for key, control in self.controls.items():
            control.show(value_in(self.run, key), key in self._idle, reset)

    def _draw(self) -> None:
        self._pair = [run for run in (self.run, self.kept) if run]
        self.buttons["forget"].disabled = self.kept is None
        self._say()
        ranges = {key: control.limits for key, control in self.controls.items()}
        self.recipe = Recipe(self.config, self.replicate, None if self._wanted is None else ranges)
        self._texts.value = self.recipe.html
        self.canvas.show(figure_of(self._view, self._pair, self._tries, self._resets), self.recipe.output)

    def _say(self, refusal: str = "") -> None:
        runs = zip(("This run", "Kept run (dashed)"), self._pair, strict=False)
        measures = self._view.measures
        rows = [["", *(measure.name for measure in measures)]]
        rows += [[name, *(m.show(run.summary[m.column]) for m in measures)] for name, run in runs]
        self.status.value = as_html("", rows, filter(None, [refusal, *self._notes()]))

    def _notes(self) -> Iterator[str]:
        yield from (self._failure, *self._view.notes, *self._warnings)
        if self.scenario is None and self._shown.scenarios:
            yield "This config has scenarios, and none of them is on show. Choose one under Scenario."
        if any(ceiling(panel, self._pair) for panel in self._view.panels):
            yield "The founders' spike runs off the top. Point at it for its values."
        if self.kept:
            values = ((key, value_in(self.kept, key), value_in(self.run, key)) for key in self.controls)
            if changes := [f"{key} {shown(old)} → {shown(new)}" for key, old, new in values if old != new]:
                yield f"Since the kept run: {'; '.join(changes)}."

    def _ipython_display_(self) -> None:
        display(self.widget)
        self.canvas.display_recipe()
