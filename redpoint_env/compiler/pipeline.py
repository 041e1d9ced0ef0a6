"""Our compiler pipeline, which is quicker than Numba's own because it does less.

Numba makes machine code of every function, and optimises it again in every caller. Here a function
that compiled code calls is a `Part`: simplified once, and never made into machine code. One that
Python calls is an `Entry`, which is optimised once, with all of its parts.

Most methods here override private ones of Numba's, so `choice.py` lists the releases they fit.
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

_OPTIMISATION_LEVEL = 2  # Level 3 takes a quarter longer, for code that is hardly faster.

# A piece is the LLVM bitcode of one module. The keys of a dict serve as a set that keeps its order.
Pieces = dict[bytes, None]


def _as_piece(module: Any) -> bytes:
    """The bitcode of a module, fit to be linked into any entry.

    With the linkage `weak_odr`, a function is kept when it is linked, and may be there already.
    """
    module = module.clone()
    for function in module.functions:
        if not function.is_declaration and function.linkage != binding.Linkage.internal:
            function.linkage = binding.Linkage.weak_odr
    return module.as_bitcode()


class _Library(codegen.JITCodeLibrary):
    """Numba's container for one function's LLVM code, with the optimising left to `finalize`."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _pieces_of_callees(self) -> Pieces:
        """The code of all that it calls, each once."""
        pieces: Pieces = {}
        for library in dict.fromkeys(self._linking_libraries):
            if isinstance(library, Part):
                pieces |= library.pieces
            else:  # One of Numba's own functions, which comes with its callees linked in.
                pieces[_as_piece(library._get_module_for_linking())] = None
        return pieces


class Part(_Library):
    """A function that compiled code calls, and its callees, as pieces of LLVM's code."""

    pieces: Pieces

    def finalize(self) -> None:
        """Simplify the function with two cheap passes, so that each entry has less to do."""
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()  # It moves variables from the stack into registers.
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder())
        own_piece = _as_piece(self._final_module)
        self.finalize_with({own_piece: None} | self._pieces_of_callees())

    def finalize_with(self, pieces: Pieces) -> None:
        """Finish with pieces that are ready, such as those from the cache."""
        self.pieces = pieces
        self._finalized = True


class Entry(_Library):
    """A function that Python calls."""

    def finalize(self) -> None:
        """Link in every callee, optimise the whole, and make machine code of it."""
        module = self._final_module
        for piece in self._pieces_of_callees():
            module.link_in(binding.parse_bitcode(piece))
        for function in module.functions:
            if function.linkage == binding.Linkage.weak_odr:
                # LLVM may now drop a callee that it has inlined everywhere.
                function.linkage = binding.Linkage.internal
        passes, builder = self._codegen._module_pass_manager(opt=_OPTIMISATION_LEVEL)
        passes.run(module, builder)
        self._finalize_final_module()


def _unsigned(index_type: Any) -> Any:
    """The type of an index, with each integer in it made unsigned."""
    if isinstance(index_type, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index_type])
    return types.uintp if isinstance(index_type, types.Integer) else index_type


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):
    """A pass that makes every array index unsigned, so that none counts from the array's end.

    Ours are never negative, and allowing for that slows a rollout by a sixth.
    """

    _name = "redpoint_unsigned_indices"

    def __init__(self) -> None:  # Numba declares it abstract.
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_indexing = isinstance(node, ir.SetItem) or getattr(node, "op", "") == "getitem"
            if is_indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]  # This mapping refuses to overwrite an entry.
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _Lower(lowering.Lower):
    """Numba's emitter of LLVM code. With bounds checks, a function also flags that it has run."""

    def pre_lower(self) -> None:
        super().pre_lower()
        if config.BOUNDSCHECK:
            reach.build_flag_setter(self.builder, self.func_ir.func_id.func)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    """Numba's pass that emits LLVM code, with `_Lower` as its emitter."""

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
    _UnsignedIndices,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):
    """Takes one function through `_PASSES`, into a `Part` or an `Entry`."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        library_class = Part if state.flags.no_compile else Entry
        state.library = library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        manager = compiler_machinery.PassManager("redpoint")
        for each in _PASSES:
            manager.add_pass(each)
        manager.finalize()
        return [manager]
