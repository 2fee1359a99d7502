"""The explorer itself: it runs what the controls ask for, and keeps all its parts showing that run."""

from __future__ import annotations

from typing import Any

from evosim.api.run import Run
from evosim.config.errors import ConfigError
from evosim.ecosystem.explorer import notes
from evosim.ecosystem.explorer.chart import Chart
from evosim.ecosystem.explorer.controls import Control
from evosim.ecosystem.explorer.dials import Wanted, dials_for, value_in
from evosim.ecosystem.explorer.panel import Panel
from evosim.ecosystem.explorer.recipe import Recipe
from evosim.ecosystem.explorer.trial import AMPLITUDE, SPREAD, Trial
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.stepping import as_config
from evosim.model_base import RunError


class Explorer:
    """`sliders` has the widgets by setting, `run` is the run on show, and `kept` the one to compare with."""

    def __init__(self, trial: Trial, sliders: Wanted | None) -> None:
        # The controls stand at `_asked`, which differs from `_shown` if it can't run.
        self._first = self._asked = self._shown = trial
        self._wanted = sliders
        self.run, self._warnings = trial.play()
        self.kept: Run | None = None
        self._failure = ""
        self._outputs: list[Any] = []
        self.controls: dict[str, Control] = {}
        self.chart = Chart()
        self.panel = Panel(self.chart.figure, trial.scenarios, trial.scenario)
        self.widget = self.panel.widget
        self.panel.keep.on_click(lambda _: self.keep())
        self.panel.forget.on_click(lambda _: self.forget())
        self.panel.reset.on_click(lambda _: self.reset())
        self.panel.scenario.observe(lambda change: self._choose(change["new"]), "value")
        self._set_controls()
        self._draw()

    @property
    def sliders(self) -> dict[str, Any]:
        """The widgets by setting. Give one a `value` to move it."""
        return {key: control.input for key, control in self.controls.items()}

    @property
    def config(self) -> dict[str, Any]:
        """The whole config of the run on show, with its seed, as a plain mapping."""
        assert isinstance(self.run.settings, EcosystemSettings)
        return {"seed": self.run.seed, **as_config(self.run.settings)}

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
        self._choose(name)

    def keep(self) -> None:
        """Hold on to the run on show, to compare the next ones with."""
        self.kept = self.run
        self._draw()

    def forget(self) -> None:
        """Let go of the kept run."""
        self.kept = None
        self._draw()

    def reset(self) -> None:
        """Go back to the first run. The kept one stays."""
        self._try(self._first)

    def _choose(self, name: str | None) -> None:
        if name != self._asked.scenario:
            self._try(self._asked.with_scenario(name))

    def _move(self, key: str, value: Any) -> None:
        self._try(self._asked.with_value(key, value, value_in(self.run, SPREAD) is not None))

    def _try(self, trial: Trial) -> None:
        self._asked = trial
        self.panel.scenario.value = trial.scenario
        try:
            self.run, self._warnings = trial.play()
        except (ConfigError, RunError) as error:
            # ipywidgets would hide it.
            self._failure = f"These settings can't run, so the picture is of the last that could: {error}"
        else:
            self._shown, self._failure = trial, ""
            self._set_controls()
        self._draw()

    def _set_controls(self) -> None:
        dials = dials_for(self.run, self._wanted)
        # A scenario can bring traits or a landscape, and so sliders, of its own.
        if [dial.key for dial in dials] != list(self.controls):
            self.controls = {
                dial.key: self.controls.get(dial.key) or Control(dial, self._move, self._say)
                for dial in dials
            }
            self.panel.arrange(self.controls.values())
        spread_is_set = value_in(self.run, SPREAD) is not None
        for key, control in self.controls.items():
            control.show(value_in(self.run, key), idle=key == AMPLITUDE and spread_is_set)

    def _draw(self) -> None:
        self.chart.draw(self.run, self.kept)
        self.panel.forget.disabled = self.kept is None
        self._say()
        self.recipe = Recipe.of(self.config, self.replicate)
        self.panel.recipe.value = self.recipe.html
        for output in self._outputs:
            output.update(self.recipe.as_output(), raw=True)

    def _say(self, refusal: str = "") -> None:
        said = [refusal, self._failure, *notes.collapse(self.run), *self._warnings]
        said += [notes.NO_SCENARIO] * (self.scenario is None and bool(self._shown.scenarios))
        said += [notes.CLIPPED] * self.chart.clipped
        dials = [control.dial for control in self.controls.values()]
        self.panel.status.value = notes.status(self.run, self.kept, dials, filter(None, said))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self.widget)
        self._outputs.append(display(self.recipe.as_output(), raw=True, display_id=True))
