"""The widget that draws the figure, and keeps the recipe in the cell's output, which the notebook saves.

plotly's own widget sends only changes, so a reloaded page misses them. This one's state is all that it shows.
"""

from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

#: All explorers share these 5 MB, which a reloaded page must fetch again.
_PLOTLY = ipywidgets.Label(get_plotlyjs())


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
