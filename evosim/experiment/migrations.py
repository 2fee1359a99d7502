"""What the first formats left unsaid.

Results folders and saved runs up to format 3 hold only the settings that were written, so they lean on the
defaults of their day. From format 4 on they hold every setting.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from evosim.config.sources import ConfigSource
from evosim.experiment.ownership import CONFIG

FIRST_FULL_FORMAT = 4
#: The first line of a folder's config, from that format on.
FULL_CONFIG_HEADING = "# Every setting of these results, as evosim resolved it.\n"


def is_old_resolved_config(source: ConfigSource) -> bool:
    """Whether this is the config that a folder of such a format holds, wherever it lies now."""
    if not isinstance(source, str | os.PathLike) or Path(source).name != CONFIG:
        return False
    return FULL_CONFIG_HEADING.strip().encode() not in Path(source).expanduser().read_bytes()


def with_old_defaults(model: str, config: dict[str, Any]) -> dict[str, Any]:
    """Nested settings of such a format, with the defaults that have changed since."""
    if model != "ecosystem":
        return config
    climate = {"amplitude": 1.2} | config.get("climate", {})
    return config | {"energy": config.get("energy", "free"), "climate": climate}
