"""How Numba is made to do less. Its own way is to optimise each function again in every caller.

Here a function that compiled code calls is a `Part`: simplified once, and never made into machine
code. One that Python calls is an `Entry`, which is optimised once, with all of its parts.
"""

from typing import Any

from llvmlite import binding
from numba import config, types
from numba.core import (
    codegen,
    compiler,
    compiler_machinery,
    ir,
    lowering,
    typed_passes,
    untyped_passes,
)

from redpoint_env.compiler import reach

_LEVEL = 2  # The third takes a quarter longer, for code that is hardly faster.


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _callees(self) -> dict[bytes, None]:
        """The LLVM code of all that it calls, each once. Numba's own functions come whole."""
        pieces: dict[bytes, None] = {}
        for each in dict.fromkeys(self._linking_libraries):
            is_ours = isinstance(each, Part)
            pieces |= each.pieces if is_ours else {_as_piece(each._get_module_for_linking()): None}
        return pieces


def _as_piece(module: Any) -> bytes:
    """Its functions are kept when it is linked, and may be there already."""
    module = module.clone()
    for function in module.functions:
        if not function.is_declaration and function.linkage != binding.Linkage.internal:
            function.linkage = binding.Linkage.weak_odr
    return module.as_bitcode()


class Part(_Library):
    """A function and its callees, as pieces of LLVM's code."""

    pieces: dict[bytes, None]

    def finalize(self) -> None:
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder())
        self.keep({_as_piece(self._final_module): None} | self._callees())

    def keep(self, pieces: dict[bytes, None]) -> "Part":
        self.pieces, self._finalized = pieces, True
        return self


class Entry(_Library):
    def finalize(self) -> None:
        module = self._final_module
        for piece in self._callees():
            module.link_in(binding.parse_bitcode(piece))
        for function in module.functions:
            if function.linkage == binding.Linkage.weak_odr:
                function.linkage = binding.Linkage.internal
        passes, builder = self._codegen._module_pass_manager(opt=_LEVEL)
        passes.run(module, builder)
        self._finalize_final_module()


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _CountFromTheStart(compiler_machinery.FunctionPass):
    """An index is never negative. Allowing for that slows a rollout by a sixth."""

    _name = "redpoint_count_from_the_start"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_indexing = isinstance(node, ir.SetItem) or getattr(node, "op", "") == "getitem"
            if is_indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _Lower(lowering.Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        if config.BOUNDSCHECK:
            reach.build_note(self.builder, self.func_ir.func_id.func)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    """Numba's own. With bounds checks, each function also notes that it has run."""

    _name = "redpoint_lowering"
    lowering_class = _Lower


# Numba's passes, less those for what our code never uses: inner functions, `with`, and so on.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    _CountFromTheStart,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state, passes = self.state, compiler_machinery.PassManager("redpoint")
        kind = Part if state.flags.no_compile else Entry
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]
