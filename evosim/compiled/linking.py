"""An entry and all that it calls become machine code once, as one program.

Left to itself, numba optimises each function and makes machine code for it, and does so again inside every
caller. This module changes no result, only how long compiling and calling take.
"""

from __future__ import annotations

import gc
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_OURS = "_ZN6evosim"
#: numba's passes for closures, array expressions and inlined overloads, of which the kernel has none.
_IDLE_PASSES = {"InlineClosureLikes", "NopythonRewrites", "InlineOverloads"}


class _Library(JITCodeLibrary):
    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        #: The libraries of all that it calls, at any depth.
        self.called: dict[Any, None] = {}

    def add_linking_library(self, library: Any) -> None:
        self.called |= {library: None, **getattr(library, "called", {})}

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if (
                function.blocks
                and function.name.startswith(_OURS)
                and "alwaysinline" not in function.attributes
            ):
                _keep_apart(function)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


def _keep_apart(step: Any) -> None:
    """So that a profile can name it."""
    step.attributes.add("noinline")
    # No step changes a tuple that it has the address of. Told so, LLVM reads the tuple before a loop, and can
    # vectorise it. The first two arguments are numba's own.
    for argument in step.args[2:]:
        if isinstance(arrays := getattr(argument.type, "pointee", None), ir.LiteralStructType):
            argument.attributes.add("noalias")
            argument.attributes.dereferenceable, argument.attributes.align = 8 * _words(arrays), 8


def _words(kind: Any) -> int:
    return sum(map(_words, kind.elements)) if isinstance(kind, ir.Aggregate) else 1


class _Part(_Library):
    """A function that only compiled code calls. It stays LLVM's intermediate code until it is linked."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class _Program(_Library):
    def finalize(self) -> None:
        # numba's own functions last, since the linker takes one only if it has seen a call to it.
        for library in sorted(self.called, key=lambda library: not isinstance(library, _Part)):
            JITCodeLibrary.add_linking_library(self, library)
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.name.startswith(_OURS):
                function.linkage = "internal"
        super()._optimize_final_module()


class AsPart(Compiler):
    library: type = _Part

    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [entry for entry in pipeline.passes if entry[0].__name__ not in _IDLE_PASSES]
        return pipelines

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class AsProgram(AsPart):
    library = _Program

    def compile_extra(self, function: Any) -> Any:
        # The compiler makes millions of objects, which are slow to search for garbage.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()
