"""The widget that draws the figure, and the recipe for its run, which the notebook saves with the cell.

plotly's own widget sends only changes, so a reloaded page misses them. This one's state is all that it shows.
"""

from collections.abc import Mapping
from html import escape
from pathlib import Path
from pprint import pformat
from textwrap import indent
from typing import Any

import anywidget
import ipywidgets
import traitlets
import yaml
from IPython.display import display
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

#: All explorers share these 5 MB, which a reloaded page must fetch again.
_PLOTLY = ipywidgets.Label(get_plotlyjs())
_WIDTH = 56
_REOPEN = "The sliders end with their kernel. To get them back with these settings, run this in a new cell"


class Canvas(anywidget.AnyWidget):
    _esm, _css = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".js", ".css"))
    plotly_id = traitlets.Unicode(_PLOTLY.model_id).tag(sync=True)
    state_id = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        self.state, self._displayed = ipywidgets.Label(), False
        super().__init__(state_id=self.state.model_id)

    def show(self, figure: dict[str, Any], recipe: dict[str, str]) -> None:
        self._saved = {"data": recipe, "metadata": {"evosim": self.state.model_id}}
        self.state.value = to_json_plotly({"figure": figure, "saved": self._saved})
        if self._displayed:
            self.display_recipe(update=True)

    def display_recipe(self, update: bool = False) -> None:
        data, metadata = self._saved["data"], self._saved["metadata"]
        display(data, metadata=metadata, raw=True, display_id=self.state.model_id, update=update)
        self._displayed = True


class Recipe:
    """`call` and `yaml` repeat the run, and `reopen` is the call that gives its explorer again."""

    def __init__(self, config: Mapping[str, Any], replicate: int, sliders: Mapping[str, Any] | None) -> None:
        entries = "".join(f"{key!r}: {_literal(value)},\n" for key, value in config.items())
        arguments = f"{{\n{indent(entries, '    ')}}}, replicate={replicate}"
        chosen = "" if sliders is None else f", sliders={_literal(sliders)}"
        text = yaml.safe_dump(
            dict(config), sort_keys=False, allow_unicode=True, default_flow_style=False, width=_WIDTH
        )
        self.call = f"evosim.simulate({arguments})"
        self.yaml = f'# evosim.simulate("explored.yaml", replicate={replicate})\n{text}'
        self.reopen = f"import evosim\nexplorer = evosim.explore({arguments}{chosen})\nexplorer"
        self.html = _columns({"To repeat this run": self.call, "Or save as explored.yaml": self.yaml})
        self.output = {
            "text/html": f'<div class="evosim-saved">{_columns({_REOPEN: self.reopen})}{self.html}</div>',
            "text/plain": f"# {_REOPEN}:\n{self.reopen}\n\n{self.call}\n\n{self.yaml}",
        }


def _columns(texts: Mapping[str, str]) -> str:
    style = "user-select: all; max-height: 20em; overflow: auto; margin: 0.3em 0; line-height: 1.3"
    parts = "".join(
        f'<div style="flex: 1; width: 0"><b>{title}</b><pre style="{style}">{escape(text)}</pre></div>'
        for title, text in texts.items()
    )
    # The classes keep Jupyter from reading a name such as $x$ as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="display: flex; gap: 2em">{parts}</div>'


def _literal(value: Any) -> str:
    return pformat(value, width=_WIDTH, compact=True, sort_dicts=False).replace("\n", "\n    ")
