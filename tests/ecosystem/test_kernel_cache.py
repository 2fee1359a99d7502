"""Compiled code is reused while its sources are the same, and never once any of them has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from llvmlite import binding

import evosim
from evosim.compiled import cache
from evosim.compiled.jit import entry

#: A hunter of size 3 against prey of size 2 with a hard shell: the chance, and whether it was compiled.
ASK = """
from evosim.ecosystem import Species, catch_chance
from evosim.ecosystem.kernel.catch import look_up
chance = catch_chance(Species(6), Species(6, traits=["horns"]))
print(round(chance, 6), "compiled" if look_up.stats.cache_misses else "reused")
"""


def python(code, folder, **variables):
    environment = dict(os.environ)
    if (folder / "evosim").exists():
        # A copy of the package starts with an empty cache.
        environment = {key: value for key, value in environment.items() if not key.startswith("NUMBA_")}
        environment["XDG_CACHE_HOME"] = str(folder / "cache")
    process = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


@pytest.fixture
def kernel(tmp_path):
    """The kernel folder of a copy of the package, which `python` finds first in `tmp_path`."""
    shutil.copytree(Path(evosim.__file__).parent, tmp_path / "evosim", ignore=lambda *_: ["__pycache__"])
    return tmp_path / "evosim" / "ecosystem" / "kernel"


def test_an_edit_to_a_rule_in_another_file_is_compiled(kernel, tmp_path):
    assert python(ASK, tmp_path) == "0.05 compiled"
    assert python(ASK, tmp_path) == "0.05 reused"
    genes = kernel / "genes.py"
    genes.write_text(genes.read_text().replace("return uint32(genes & trait) != 0", "return False"))
    assert python(ASK, tmp_path) == "0.2 compiled"


@pytest.fixture
def call_afresh(tmp_path, monkeypatch):
    """Calls a small entry as a new process would, and says whether it was compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def call():
        cache._digest.cache_clear()
        compiled = entry(twice)
        assert compiled(21) == 42
        return "compiled" if compiled.stats.cache_misses else "reused"

    yield call
    cache._digest.cache_clear()


def twice(number):
    return 2 * number


def test_a_damaged_cache_is_compiled_again_and_mended(call_afresh, tmp_path):
    call_afresh()
    (file,) = tmp_path.rglob("*.nbc")
    assert len(str(file.relative_to(tmp_path))) < 60
    for damage in (b"", file.read_bytes()[:-2000] + bytes(2000)):
        file.write_bytes(damage)
        assert call_afresh() == "compiled"
    assert call_afresh() == "reused"


def test_another_processor_has_files_of_its_own(call_afresh, monkeypatch):
    assert call_afresh() == "compiled"
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(binding, "get_host_cpu_name", lambda: "generic")
        assert call_afresh() == "compiled"
    assert call_afresh() == "reused"


def test_the_kernel_runs_without_a_writable_folder(kernel, tmp_path):
    # Files where the folders would go, because permissions don't stop root.
    (kernel.parents[1] / "compiled" / "__pycache__").touch()
    (tmp_path / "file").touch()
    for _ in range(2):
        said = python(
            "import sys; sys.stderr = sys.stdout" + ASK, tmp_path, XDG_CACHE_HOME=str(tmp_path / "file")
        )
        assert said.endswith("0.05 compiled")
        assert f"the compiled kernel can't be cached in {tmp_path / 'file'}" in said


def test_a_warm_cache_compiles_nothing_whatever_the_settings(tmp_path):
    code = """
import evosim
from evosim.ecosystem.kernel.rounds import play_rounds
for preset in ("classic", "warming", "invasion"):
    evosim.simulate(preset, {"scale": 0.02, "descent.share": 0.5 * (preset == "warming")})
print(len(play_rounds.signatures), len(play_rounds.stats.cache_misses))
"""
    evosim.simulate("classic")
    assert python(code, tmp_path) == "1 0"
