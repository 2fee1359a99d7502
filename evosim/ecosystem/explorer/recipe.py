"""The texts that repeat a run: a call and a config file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pprint import pformat
from textwrap import indent
from typing import Any

import yaml

_WIDTH = 56


@dataclass(frozen=True)
class Recipe:
    call: str
    yaml: str

    @classmethod
    def of(cls, config: Mapping[str, Any], replicate: int) -> Recipe:
        entries = "".join(f"{key!r}: {_literal(value)},\n" for key, value in config.items())
        text = yaml.safe_dump(
            dict(config), sort_keys=False, allow_unicode=True, default_flow_style=False, width=_WIDTH
        )
        return cls(
            f"evosim.simulate({{\n{indent(entries, '    ')}}}, replicate={replicate})",
            f'# evosim.simulate("explored.yaml", replicate={replicate})\n{text}',
        )

    @property
    def html(self) -> str:
        style = "user-select: all; max-height: 20em; overflow: auto; margin: 0.3em 0; line-height: 1.3"
        parts = "".join(
            f'<div style="flex: 1; width: 0"><b>{title}</b><pre style="{style}">{escape(text)}</pre></div>'
            for title, text in (("To repeat this run", self.call), ("Or save as explored.yaml", self.yaml))
        )
        # The classes keep Jupyter from reading a name such as $x$ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="display: flex; gap: 2em">{parts}</div>'

    def as_output(self) -> dict[str, str]:
        """For a cell's output, which is saved with the notebook, as widgets are not."""
        html = f'<div class="evosim-saved">{self.html}</div>'
        return {"text/html": html, "text/plain": f"{self.call}\n\n{self.yaml}"}


def _literal(value: Any) -> str:
    return pformat(value, width=_WIDTH, compact=True, sort_dicts=False).replace("\n", "\n    ")
