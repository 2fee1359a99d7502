"""A run in a file: a ZIP archive of `run.json` and NumPy arrays. It holds data only."""

from __future__ import annotations

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import require_fields

from evosim.config.errors import ConfigError, DamagedFile
from evosim.config.kinds import SEED, Whole
from evosim.config.resolve import read_settings
from evosim.ecosystem.kernel.genes import BODY_SIZES, BUILT_IN_COUNT, SIZE_SHIFT
from evosim.ecosystem.kernel.state import BIOGRAPHY, CAUSES, LEDGER, TOTALS, TRAIT_TOTALS, Array
from evosim.ecosystem.kernel.trait_numbers import add_up_again
from evosim.ecosystem.model import MODEL
from evosim.ecosystem.outcome import tables_to_keep
from evosim.ecosystem.rule_settings import MOST_LIVING_SPECIES
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.simulation import Simulation
from evosim.ecosystem.snapshots import LIVES, Snapshot, parts_in_use, restored, snapshot
from evosim.experiment.atomic import remove_unfinished, replacing
from evosim.experiment.migrations import FIRST_FULL_FORMAT, with_old_defaults
from evosim.experiment.stored_settings import flattened
from evosim.version import __version__

FORMAT = "evosim saved run"
#: A change to the kernel's arrays must raise this and add a file to tests/stored.
FORMAT_VERSION = 4
_HEADER = "run.json"
#: Never taken from a file.
_WORKED_OUT = {f"community.{name}" for name in TRAIT_TOTALS}


def save(run: Simulation, config: dict[str, Any], path: Path) -> None:
    if path.is_dir():
        raise ConfigError(f"{path.resolve()} is a folder. Give the name of a file, such as run.evosim")
    if path.exists() and not _may_replace(path):
        raise ConfigError(f"{path} is not a saved run, so it was left as it is. Save under another name")
    past = snapshot(run)
    arrays = {name: array for name, array in past.arrays.items() if name not in _WORKED_OUT}
    arrays |= {f"surveys.{name}": np.hstack(rows) for name, rows in past.surveys.items()}
    arrays |= {f"lives.{name}": run.lives(name)[: len(own[0])] for name, own in past.lives.items()}
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "evosim": __version__, "model": MODEL.name}
    header |= {"model_version": MODEL.version, "seed": run.seed, "replicate": run.replicate, "config": config}
    remove_unfinished(path.parent, path.name)
    with (
        replacing(path, durable=True) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, indent=1).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), allow_pickle=False)


def _may_replace(path: Path) -> bool:
    """An empty file holds nothing to lose, and a saved run says what it is."""
    if not path.is_file() or not path.stat().st_size:
        return path.is_file()
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(json.loads(archive.read(_HEADER))["format"] == FORMAT)
    except Exception:
        return False


def load(path: Path) -> Simulation:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise ConfigError(f"{path} can't be read: {error.strerror}") from None
    with stream:
        # The header's name stands at the start, so even a cut file can be told from a foreign one.
        if stream.read(64)[30:].partition(_HEADER.encode())[:2] != (b"", _HEADER.encode()):
            raise ConfigError(f"{path} is not a run that evosim saved")
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read(path, archive)
        except ConfigError:
            raise
        except Exception as error:
            raise DamagedFile(f"{path} is damaged, and can't be resumed ({error})") from None


def _read(path: Path, archive: zipfile.ZipFile) -> Simulation:
    header = json.loads(archive.read(_HEADER))
    if header.get("format") != FORMAT:
        raise ConfigError(f"{path} is not a run that evosim saved")
    if header["format_version"] > FORMAT_VERSION or header["model_version"] != MODEL.version:
        raise ConfigError(
            f"{path} has format version {header['format_version']} and model version "
            f"{header['model_version']}, which evosim {__version__} can't resume. It was saved by evosim "
            f"{header['evosim']}"
        )
    if (spoilt := archive.testzip()) is not None:
        raise ValueError(f"{spoilt} fails its checksum")
    config = {key: value for key, value in header["config"].items() if key != "seed"}
    if header["format_version"] < FIRST_FULL_FORMAT:
        config = with_old_defaults(MODEL.name, config)
    if _names_a_file(config):
        raise ValueError("it names another file")
    settings = read_settings(EcosystemSettings, config, str(path))
    if too_large := MODEL.size_problem(settings, detailed=True):
        raise ConfigError(too_large)
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
        for name in archive.namelist()
        if name != _HEADER
    }
    _migrate(arrays, header["format_version"])
    arrays |= dict.fromkeys(_WORKED_OUT, np.zeros(0))
    lives, surveys = (
        {name.partition(".")[2]: [array] for name, array in arrays.items() if name.startswith(kind)}
        for kind in ("lives.", "surveys.")
    )
    _check_clock(arrays["clock"][0], settings)
    if settings.landscape:
        _check_colonies(arrays, settings)
    seed, replicate = SEED.parse(header["seed"]), Whole(0, 10**7).parse(header["replicate"])
    tables = tables_to_keep(settings, settings.kept_tables(detailed=True))
    run = restored(Snapshot(arrays, lives, surveys), settings, seed, replicate, tables)
    _check_world(run, arrays)
    if not run.landscape:
        add_up_again(run.world.community, run.world.rules, run.living)
    return run


def _names_a_file(config: dict[str, Any]) -> bool:
    for key, value in flattened(config).items():
        section, *rest = (name.strip() for name in key.split("."))
        as_path = section == "landscape" and rest[:1] in (["climate"], ["habitat"]) and isinstance(value, str)
        if as_path or (
            section in ("climate", "species", "landscape") and "file" in rest and value is not None
        ):
            return True
    return False


def _migrate(arrays: dict[str, Array], version: int) -> None:
    if version < 2:
        arrays["community.own"] = np.zeros(len(arrays["community.genes"]), np.uint8)
        if "lives.species" in arrays:
            arrays["lives.species"] = require_fields(arrays["lives.species"], BIOGRAPHY)
    if version < 3:
        for name, fields in (("ledger", LEDGER), ("rounds", LEDGER), ("totals", TOTALS)):
            arrays[f"tallies.{name}"] = require_fields(arrays[f"tallies.{name}"], fields)


def _check_clock(clock: Array, settings: EcosystemSettings) -> None:
    now = int(clock["round"]) - 1
    _require(0 <= now <= settings.rounds, "round")
    ever = settings.model_copy(update={"rounds": now}).species_ever
    _require((0 if settings.landscape else ever) <= clock["next_id"] <= ever, "number of species")
    _require(0 <= clock["living"] <= min(clock["next_id"], MOST_LIVING_SPECIES), "number of the living")
    _require(
        clock["introduced"] == sum(entry.round <= now for entry in settings.introductions), "introductions"
    )
    _require(clock["removals"] == sum(c.round <= now for c in settings.changes if c.remove), "removals")
    _require(0 <= clock["ages"] <= now + 1, "number of ages")


def _check_colonies(arrays: dict[str, Array], settings: EcosystemSettings) -> None:
    living, slots, species = arrays["patches.living"], arrays["land.slots"], arrays["clock"][0]["living"]
    _require(
        living.shape == (settings.patches,) and living.min() >= 0 and living.sum() == len(slots), "patches"
    )
    _require(np.array_equal(np.unique(slots), np.arange(species)), "colonies")
    for name, low, high in (("population", 1, settings.species.max_population), ("kept", 0, 2 * BODY_SIZES)):
        _require(bool(((low <= arrays[f"land.{name}"]) & (arrays[f"land.{name}"] <= high)).all()), name)
    _require(len(arrays["land.counts"]) == arrays["clock"][0]["introduced"], "introductions")


def _check_world(run: Simulation, arrays: dict[str, Array]) -> None:
    """The kernel trusts every number that it uses as a position."""
    used, clock = parts_in_use(run), run.world.clock[0]
    for name in used.keys() - _WORKED_OUT:
        _require(
            (used[name].shape, used[name].dtype.names) == (arrays[name].shape, arrays[name].dtype.names), name
        )
    for name in LIVES:
        kept = getattr(run.world.tallies, name)
        _require(not len(kept) or arrays[f"lives.{name}"].shape == (clock["next_id"],), name)
    ranges = {
        "community.genes": (1 << SIZE_SHIFT, ((BODY_SIZES + 1) << SIZE_SHIFT) - 1),
        "community.own": (0, (1 << len(run.traits.rows) - BUILT_IN_COUNT) - 1),
        "community.population": (1, run.settings.species.max_population * run.settings.patches),
        "community.kept": (0, 2 * BODY_SIZES),
        "community.id": (0, clock["next_id"] - 1),
        "community.arrived": (0, clock["round"] - 1),
        "community.cause": (0, len(CAUSES) - 1),
        "tallies.age_rows": (0, clock["ages"]),
    }
    for name, (low, high) in ranges.items():
        _require(bool(((low <= used[name]) & (used[name] <= high)).all()), name)
    _require(np.count_nonzero(used["tallies.age_rows"]) == clock["ages"], "ages")
    _require(not any(used["tallies.ledger"][1].item()), "blank ledger")
    lives, parents = run.lives("species"), run.lives("parents")
    _require(bool((lives["cause"] < len(CAUSES)).all()), "causes of death")
    _require(bool(((parents >= 0) & (parents <= np.arange(len(parents)))).all()), "parents")


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} can't be right")
