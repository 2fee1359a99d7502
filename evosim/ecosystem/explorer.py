"""Sliders that run the ecosystem again and redraw its curves, for a notebook."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from evosim.api.display import as_html
from evosim.api.run import Run, simulate
from evosim.config.errors import ConfigError, EvosimWarning
from evosim.config.nodes import is_map
from evosim.config.schema import label, to_plain
from evosim.config.sources import ConfigSource
from evosim.ecosystem.report.live import LiveCurves
from evosim.ecosystem.report.measures import HEADLINE
from evosim.ecosystem.settings import EcosystemSettings
from evosim.experiment.stored_settings import setting_at
from evosim.model_base import RunError

#: Without a config, runs are this short so that the picture follows the slider at once.
ROUNDS = 300


@dataclass(frozen=True)
class _Slider:
    key: str
    name: str
    low: float
    high: float
    step: float
    form: str = ".2f"


_GROUPS = {
    "Climate": (
        _Slider("climate.amplitude", "Amplitude", 0, 3, 0.05),
        _Slider("climate.period", "Period", 10, 400, 5, ".0f"),
        _Slider("climate.mean", "Mean", -1, 1, 0.05),
        _Slider("climate.trend", "Trend", -0.005, 0.005, 0.0001, ".4f"),
    ),
    "Food and chance": (
        _Slider("watering_hole.size", "Watering hole", 0, 30_000, 100, ",.0f"),
        _Slider("watering_hole.draws", "Steadiness", 1, 100, 1, "d"),
        _Slider("replicate", "Replicate", 0, 20, 1, "d"),
    ),
    "Predation": (
        _Slider("species.carnivore_share", "Carnivores", 0, 1, 0.05),
        _Slider("predation.encounters", "Encounters", 0, 30, 1, "d"),
        _Slider("predation.size_pass", "Size pass", 0, 1, 0.05),
        _Slider("predation.defence_pass", "Defence pass", 0, 1, 0.05),
    ),
}
_TRAIT_NUMBERS = (
    _Slider("weight", "Weight", 0, 5, 0.1),
    _Slider("attack", "Attack", -6, 6, 1, "d"),
    _Slider("defence", "Defence", -6, 6, 1, "d"),
    _Slider("bite", "Bite", -3, 3, 1, "d"),
    _Slider("catch", "Catch", 0, 1, 0.05),
    _Slider("upkeep", "Upkeep", 0, 3, 0.05),
)


class Explorer:
    """`sliders` has the widgets by setting, `run` is the run on show, and `kept` the one to compare with."""

    def __init__(self, config: ConfigSource, overrides: Mapping[str, Any] | None, seed: int | None) -> None:
        try:
            import ipywidgets as widgets
        except ImportError:
            raise ImportError(
                'the explorer needs ipywidgets. In evosim\'s folder: pip install -e ".[notebook]"'
            ) from None
        self._config, self._seed = config, seed
        self._given = ({"rounds": ROUNDS} if config is None else {}) | _dotted(
            {} if overrides is None else overrides
        )
        self._moved: dict[str, Any] = {}
        self._notes: list[str] = []
        self.run = self._simulate()
        self.kept: Run | None = None
        if not isinstance(self.run.settings, EcosystemSettings):
            raise ConfigError(f"the explorer is for the ecosystem, and this config is for {self.run.model}")
        self.curves = LiveCurves()
        wanted = _GROUPS | dict(_trait_sliders(self.run.settings))
        self.sliders = {s.key: self._slider(widgets, s) for group in wanted.values() for s in group}
        self.image, self.status = widgets.Image(format="png", layout={"max_width": "56em"}), widgets.HTML()
        self.keep_button = widgets.Button(description="Keep this run", tooltip="Draw it dashed from now on")
        self.forget_button = widgets.Button(description="Forget kept run")
        self.keep_button.on_click(lambda _: self.keep())
        self.forget_button.on_click(lambda _: self.forget())
        groups = [
            widgets.VBox([widgets.HTML(f"<b>{escape(title)}</b>"), *(self.sliders[s.key] for s in group)])
            for title, group in wanted.items()
        ]
        controls = widgets.HBox(groups, layout={"flex_flow": "row wrap"})
        buttons = widgets.HBox([self.keep_button, self.forget_button])
        self.widget = widgets.VBox([controls, buttons, self.image, self.status])
        self._draw()

    @property
    def overrides(self) -> dict[str, Any]:
        """The settings on show, to give to `simulate` or `run_experiment` with the same config."""
        return self._given | {key: value for key, value in self._moved.items() if key != "replicate"}

    def keep(self) -> None:
        """Hold on to the run on show, to compare the next ones with."""
        self.kept = self.run
        self._draw()

    def forget(self) -> None:
        self.kept = None
        self._draw()

    def _slider(self, widgets: Any, slider: _Slider) -> Any:
        start = _value_in(self.run, slider.key)
        if slider.key == "watering_hole.size" and start:
            # Configs differ a hundredfold in this one.
            slider = replace(slider, high=3 * start, step=start / 100)
        widget = (widgets.IntSlider if slider.form == "d" else widgets.FloatSlider)(
            value=start,
            min=min(slider.low, start),
            max=max(slider.high, start),
            step=slider.step,
            description=slider.name,
            tooltip=slider.key,
            readout_format=slider.form,
            continuous_update=False,
            style={"description_width": "7em"},
        )
        widget.observe(lambda change: self._move(slider.key, change["new"]), "value")
        return widget

    def _move(self, key: str, value: float) -> None:
        self._moved[key] = round(value, 10)
        try:
            self.run = self._simulate()
        except (ConfigError, RunError) as error:
            # ipywidgets would hide it.
            self._notes = [f"These settings can't run, so the picture is of the last that could: {error}"]
        self._draw()

    def _simulate(self) -> Run:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", EvosimWarning)
            run = simulate(self._config, self.overrides, self._seed, self._moved.get("replicate", 0))
        self._notes = [str(warning.message) for warning in caught if warning.category is EvosimWarning]
        return run

    def _draw(self) -> None:
        self.image.value = self.curves.picture(self.run.rounds, self.kept.rounds if self.kept else None)
        self.forget_button.disabled = self.kept is None
        runs = {"This run": self.run} | ({"Kept run": self.kept} if self.kept else {})
        changed = [key for key in self.sliders if len({_value_in(run, key) for run in runs.values()}) > 1]
        rows = [["", *changed, *(measure.name for measure in HEADLINE)]]
        for name, run in runs.items():
            values = [f"{_value_in(run, key):g}" for key in changed]
            rows.append([name, *values, *(m.show(run.summary[m.column]) for m in HEADLINE)])
        self.status.value = as_html("", rows, self._notes)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)


def explore(
    config: ConfigSource = None, overrides: Mapping[str, Any] | None = None, seed: int | None = None
) -> Explorer:
    """Sliders for climate, food and predation over the population curves. End a notebook's cell with it.

    The arguments are those of `simulate`, and set where the sliders start.
    """
    return Explorer(config, overrides, seed)


def _value_in(run: Run, key: str) -> Any:
    return run.replicate if key == "replicate" else setting_at(to_plain(run.settings, label), key)


def _trait_sliders(settings: EcosystemSettings) -> Iterator[tuple[str, tuple[_Slider, ...]]]:
    """One for each number that the config gives a trait."""
    for name, row in settings.traits.items():
        sliders = [replace(s, key=f"traits.{name}.{s.key}") for s in _TRAIT_NUMBERS if s.key in dict(row)]
        if sliders:
            yield f"Trait: {name}", tuple(sliders)


def _dotted(overrides: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """With one spelling for each key, a slider replaces an override instead of repeating it."""
    if not is_map(overrides):
        raise ConfigError(f"overrides should map keys to values, but is a {type(overrides).__name__}")
    flat: dict[str, Any] = {}
    for key, value in overrides.items():
        nested = isinstance(value, Mapping) and value and (not prefix or prefix.startswith("traits."))
        flat |= _dotted(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat
