"""A run in a file: a ZIP of `run.json` and of its state, an array for each name. It holds no code."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from evosim.config.errors import ConfigError, DamagedFile, Place
from evosim.config.kinds import SEED, Whole
from evosim.config.resolve import read_settings
from evosim.experiment.atomic import remove_unfinished, replacing
from evosim.experiment.migrations import FIRST_FULL_FORMAT, with_old_defaults
from evosim.model_base import Model, Request, Simulation
from evosim.models import get_model
from evosim.version import __version__

FORMAT = "evosim saved run"
#: A new field needs no new version, since one that a file lacks is 0. Each has an example in tests/stored.
FORMAT_VERSION = 5
_HEADER = "run.json"
#: Where a ZIP file has the name of its first member.
_FIRST_NAME_AT = 30


def save(model: Model[Any], run: Simulation, path: Path) -> None:
    if path.is_dir():
        raise ConfigError(f"{path.resolve()} is a folder. Give the name of a file, such as run.evosim")
    if path.exists() and not _may_replace(path):
        raise ConfigError(f"{path} is not a saved run, so it was left as it is. Save under another name")
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "evosim": __version__, "model": model.name}
    header |= {"model_version": model.version, "seed": run.request.seed, "replicate": run.request.replicate}
    remove_unfinished(path.parent, path.name)
    with (
        replacing(path, durable=True) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header | {"config": run.config}, indent=1).encode())
        for name, held in run.state().items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                array = np.concatenate(held) if isinstance(held, list) else held
                np.lib.format.write_array(member, np.array(array, order="C", copy=None), allow_pickle=False)


def _may_replace(path: Path) -> bool:
    """An empty file holds nothing to lose, and a saved run says what it is."""
    if not path.is_file() or not path.stat().st_size:
        return path.is_file()
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(json.loads(archive.read(_HEADER))["format"] == FORMAT)
    except Exception:
        return False


def load(path: Path) -> tuple[Model[Any], Simulation]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise ConfigError(f"{path} can't be read: {error.strerror}") from None
    with stream:
        # The header's name stands at the start, so even a cut file can be told from a foreign one.
        if not stream.read(64).startswith(_HEADER.encode(), _FIRST_NAME_AT):
            raise ConfigError(f"{path} is not a run that evosim saved")
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read(path, archive)
        except ConfigError:
            raise
        except Exception as error:
            raise DamagedFile(f"{path} is damaged, and can't be resumed ({error})") from None


def _read(path: Path, archive: zipfile.ZipFile) -> tuple[Model[Any], Simulation]:
    header = json.loads(archive.read(_HEADER))
    if header.get("format") != FORMAT:
        raise ConfigError(f"{path} is not a run that evosim saved")
    model, version = get_model(header["model"]), header["format_version"]
    if version > FORMAT_VERSION or header["model_version"] != model.version:
        raise ConfigError(
            f"{path} has format version {version} and model version {header['model_version']}, which evosim "
            f"{__version__} can't resume. It was saved by evosim {header['evosim']}"
        )
    if (spoilt := archive.testzip()) is not None:
        raise ValueError(f"{spoilt} fails its checksum")
    config = {key: value for key, value in header["config"].items() if key != "seed"}
    if version < FIRST_FULL_FORMAT:
        config = with_old_defaults(model.name, config)
    settings = read_settings(model.settings, config, Place(str(path), opens_files=False))
    if too_large := model.size_problem(settings, detailed=True):
        raise ConfigError(too_large)
    state = {
        name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
        for name in archive.namelist()
        if name != _HEADER
    }
    request = Request(SEED.parse(header["seed"]), Whole(0, 10**7).parse(header["replicate"]), detailed=True)
    run = model.begin(settings, request)
    return model, run.restore(run.checked(state, version))
