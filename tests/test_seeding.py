"""A property test meets the same examples alone as after any other test."""

import importlib
import sys

from hypothesis import given
from hypothesis import strategies as st


def examples():
    seen = []

    @given(st.integers(), st.floats(allow_nan=False), st.text())
    def collect(whole, real, text):
        seen.append((whole, real, text))

    collect()
    return seen


def test_examples_do_not_depend_on_which_modules_are_loaded(tmp_path, monkeypatch):
    before = examples()
    literals = [(1000 + n, n + 0.25, f"word {n}") for n in range(100)]
    (tmp_path / "full_of_literals.py").write_text(f"LITERALS = {literals}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("full_of_literals")
    after = examples()
    del sys.modules["full_of_literals"]
    assert after == before
