"""Where the explorer's widgets stand. All but the recipe fits a window of 1366 × 768."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from evosim.ecosystem.explorer.controls import Control

# The last rule hides the saved copy of the recipe for as long as the live one is there.
_STYLE = """<style>
.evosim-explorer { --jp-widgets-inline-height: 22px; --jp-widgets-font-size: 12px; }
.evosim-explorer .widget-html-content { min-width: 0; }
.evosim-dials { flex: 0 0 310px; max-height: 560px; overflow: hidden auto; }
.evosim-dials > * { flex: none; margin: 0 2px; }
.evosim-row { overflow: visible; }
.evosim-row > * { margin: 1px 2px; }
.evosim-row > .widget-html { flex: 0 0 88px; }
.evosim-row > .widget-html div { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.evosim-row > .widget-slider, .evosim-row > .widget-dropdown { flex: 1; width: 0; }
.evosim-row > .widget-text { flex: none; width: 68px; }
.evosim-row > .widget-text input { text-align: right; padding: 0 4px !important; }
.evosim-row .widget-readout { display: none; min-width: 72px; max-width: 72px; margin: 0; text-align: right; }
.evosim-row:has(.noUi-active) .widget-readout { display: block; }
.evosim-row:has(.noUi-active) > .widget-text { display: none; }
.evosim-idle > :not(.widget-html) { opacity: 0.45; }
.evosim-results { flex: 1 1 420px; min-width: 0; overflow: hidden; }
.evosim-results > * { flex: none; }
.evosim-results table, .evosim-results p { line-height: 1.35; margin: 0 0 3px; }
.evosim-results td { white-space: nowrap; }
.jp-OutputArea:has(.evosim-explorer) .evosim-saved { display: none; }
</style>"""


class Panel:
    def __init__(self, figure: Any, scenarios: Sequence[str], scenario: str | None) -> None:
        import ipywidgets as widgets

        from evosim.ecosystem.explorer.fitter import Fitter

        self.keep = widgets.Button(description="Keep this run", tooltip="Draw it dashed from now on")
        self.forget = widgets.Button(description="Forget kept run", tooltip="Take the dashed lines away")
        self.reset = widgets.Button(description="Reset", tooltip="Put every setting back to how it started")
        self.scenario = widgets.Dropdown(
            options=[("(no scenario)", None), *((name, name) for name in scenarios)],
            index=scenarios.index(scenario) + 1 if scenario in scenarios else 0,
            description="Scenario",
            tooltip="The config's scenarios",
            style={"description_width": "88px"},
        )
        self.status, self.recipe = widgets.HTML(), widgets.HTML()
        self._dials = widgets.VBox().add_class("evosim-dials")
        results = widgets.VBox([figure, Fitter(), self.status]).add_class("evosim-results")
        bar = [*([self.scenario] if scenarios else []), self.keep, self.forget, self.reset]
        self.widget = widgets.VBox(
            [
                widgets.HTML(_STYLE, layout={"display": "none"}),
                widgets.HBox(bar),
                widgets.HBox([self._dials, results], layout={"flex_flow": "row wrap"}),
                self.recipe,
            ]
        ).add_class("evosim-explorer")

    def arrange(self, controls: Iterable[Control]) -> None:
        """Each under its group's title."""
        import ipywidgets as widgets

        groups: dict[str, list[Any]] = {}
        for control in controls:
            groups.setdefault(control.dial.group, []).append(control.row)
        self._dials.children = [
            child
            for title, rows in groups.items()
            for child in (widgets.HTML(f"<b>{escape(title)}</b>"), *rows)
        ]
