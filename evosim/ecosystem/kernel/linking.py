"""An entry and all that it calls become machine code once, as one program.

Left to itself, numba optimises each function and makes machine code for it, and does so again inside every
caller. It also keeps each one callable from outside, so a step that reads two arrays of a `World` is handed
all seventy. This module changes no result, only how long compiling and calling take.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_OURS = "_ZN6evosim"


class _Library(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        # Steps stay apart, so that a profile can name them.
        for function in module.functions:
            if (
                function.blocks
                and function.name.startswith(_OURS)
                and "alwaysinline" not in function.attributes
            ):
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _Part(_Library):
    """A function that only compiled code calls. It stays LLVM's intermediate code until it is linked."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Program(_Library):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.name.startswith(_OURS):
                function.linkage = "internal"
        super()._optimize_final_module()


class AsPart(Compiler):
    library: type = _Part

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class AsProgram(AsPart):
    library = _Program
