"""What a case's stored settings plan for its runs."""

from __future__ import annotations

from typing import Any

from evosim.config.wording import counted
from evosim.experiment.stored_settings import flattened, setting_at
from evosim.report.words import listed, setting_name, setting_text, spaced

Stored = dict[str, Any]


def changes_in(settings: Stored) -> list[Stored]:
    """Those that come before the run ends, in order of time, with `set` by dotted key."""
    changes = [
        {
            "round": change["round"],
            "over": change.get("over", 1),
            "set": flattened(change.get("set", {})),
            "remove": change.get("remove"),
        }
        for change in settings.get("changes", [])
        if change["round"] <= settings["rounds"]
    ]
    return sorted(changes, key=lambda change: change["round"])


def events_in(settings: Stored) -> list[Stored]:
    """The planned climate events that start before the run ends, in order of time."""
    events = [{"duration": 1} | event for event in setting_at(settings, "climate.events", [])]
    return sorted((e for e in events if e["round"] <= settings["rounds"]), key=lambda event: event["round"])


def ever(settings: Stored, key: str) -> list[Any]:
    """The values that a setting starts with or is changed to."""
    values = [setting_at(settings, key), *(change["set"].get(key) for change in changes_in(settings))]
    return [value for value in values if value is not None]


def has_cycle(settings: Stored) -> bool:
    amplitudes = ever(settings, "climate.amplitude") if setting_at(settings, "climate.sd") is None else []
    return any([*amplitudes, *ever(settings, "climate.sd")])


def has_weather(settings: Stored) -> bool:
    """Whether the climate has random parts that never repeat."""
    return any([*ever(settings, "climate.noise.sd"), *ever(settings, "climate.shocks.chance")])


def summarised_rounds(settings: Stored) -> int:
    return int(settings["rounds"] - setting_at(settings, "record.burn_in", 0))


def describe(change: Stored) -> str:
    """A change in words."""
    deeds = []
    if change["set"]:
        values = listed(
            (f"{setting_name(key)} to {_text(value)}" for key, value in change["set"].items()), most=20
        )
        deeds.append(
            f"move {values} over {counted(change['over'], 'round')}"
            if change["over"] > 1
            else f"set {values}"
        )
    if (removal := change["remove"]) is not None:
        share = removal.get("share", 1)
        words = ["all" if share == 1 else f"{100 * share:g}% of", removal.get("diet"), "species"]
        for key, phrase in (
            ("body_size", "of size {}"),
            ("trait", "with {}"),
            ("name", "introduced as “{}”"),
        ):
            if value := removal.get(key):
                words.append(phrase.format(spaced(value) if key == "trait" else value))
        deeds.append(f"remove {' '.join(filter(None, words))}")
    return f"round {change['round']:,}: {', and '.join(deeds)}"


def _text(value: Any) -> str:
    return f"[{', '.join(map(setting_text, value))}]" if isinstance(value, list) else setting_text(value)
