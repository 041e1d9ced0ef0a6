"""Intrinsics: operations for compiled code that Numba lacks, written directly in LLVM's code.

Each has the shape that Numba asks for. The outer function is given Numba's typing context, which
callers do not pass, and the *types* of the arguments. It returns the call's signature and a `build`
function, or None to refuse those types. `build` is given the arguments' *values* as `args`, and
emits the instructions. None of them can be called from Python.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from redpoint_env.compiler.calls import build_call, build_python_call
from redpoint_env.util.threads import check_stop

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic(prefer_literal=True)

LANES = 64  # How many floats `add_rows` sums in registers at once.

_BIT = ir.IntType(1)
_INT8 = ir.IntType(8)
_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)
_PLANE_SIZE = 52  # A byte for each card.
_STACK_ALIGNMENT = 16
_FLOAT_ALIGNMENT = 4


def _has_instructions(context: Any, extension: str) -> bool:
    """Whether code is being built for a processor known to have an extension, such as bmi2."""
    *_, features = context.codegen().magic_tuple()
    return f"+{extension}" in features.split(",")


def _data_of(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """The pointer to an array's first element."""
    return context.make_array(array_type)(context, builder, array).data


def _array_over(context: Any, builder: Any, array_type: Any, pointer: Any, length: Any) -> Any:
    """A flat array whose elements start at a pointer. It does not own them."""
    element_type = context.get_data_type(array_type.dtype)
    itemsize = _INT64(context.get_abi_sizeof(element_type))
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(pointer, element_type.as_pointer())
    context.populate_array(
        array, data=data, shape=[length], strides=[itemsize], itemsize=itemsize, meminfo=None
    )
    return array._getvalue()  # noqa: SLF001


@intrinsic
def count(_: Any, cards: Any) -> Any:
    """How many cards a set holds."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), build


@intrinsic
def lowest(_: Any, cards: Any) -> Any:
    """The lowest card of a set that is not empty."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)  # It counts the trailing zeros.

    return types.int64(types.int64), build


@intrinsic
def nth_bit(_: Any, cards: Any, index: Any) -> Any:
    """The place of the set bit that has `index` lower ones."""

    def without_lower_bits(cards: int, index: int) -> int:
        for _ in range(index):
            cards &= cards - 1
        return cards

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cards_value, index_value = args
        if _has_instructions(context, "bmi2"):
            # PDEP moves bit n of its first operand to the place of its second's nth set bit.
            pdep_type = ir.FunctionType(_INT64, [_INT64, _INT64])
            pdep = cgutils.get_or_insert_function(builder.module, pdep_type, "llvm.x86.bmi.pdep.64")
            word = builder.call(pdep, [builder.shl(_INT64(1), index_value), cards_value])
        else:
            word = context.compile_internal(builder, without_lower_bits, signature, args)
        return builder.cttz(word, cgutils.true_bit)

    return types.int64(types.int64, types.int64), build


@intrinsic
def copy_record(_: Any, source: Any, destination: Any) -> Any:
    """Overwrite one record with another of its type."""
    if source != destination:
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source_pointer, destination_pointer = args
        size = _INT64(source.size)
        cgutils.raw_memcpy(builder, destination_pointer, source_pointer, size, itemsize=1)
        return context.get_dummy_value()

    return types.void(source, destination), build


@intrinsic
def scratch(_: Any, length: Any, dtype: Any) -> Any:
    """A buffer on the stack: an uninitialised array of a constant length.

    `scratch(1, DEAL)[0]` is a single record. Never return or store either.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():  # There it is made once, even if the call is in a loop.
            pointer = builder.alloca(context.get_data_type(dtype.dtype), length.literal_value)
            pointer.align = _STACK_ALIGNMENT
        return _array_over(context, builder, array_type, pointer, _INT64(length.literal_value))

    return array_type(length, dtype), build


@intrinsic
def array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """The array that starts at an address. Its owner must outlive it."""
    array_type = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address_value, length_value, _ = args
        pointer = builder.inttoptr(address_value, _INT8.as_pointer())
        return _array_over(context, builder, array_type, pointer, length_value)

    return array_type(types.int64, types.int64, dtype), build


@intrinsic
def write_plane(_: Any, cards: Any, out: Any, offset: Any) -> Any:
    """Write a set as 52 bytes of 0 or 1 into a contiguous int8 array, `offset` bytes in."""
    if out.dtype != types.int8 or out.layout != "C":
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cards_value, out_value, offset_value = args
        data = _data_of(context, builder, out, out_value)
        width = _INT32.width
        byte_vector = ir.VectorType(_INT8, width)
        for first_card in (0, _PLANE_SIZE - width):  # Two vector stores that overlap.
            word = builder.trunc(builder.lshr(cards_value, _INT64(first_card)), _INT32)
            bits = builder.bitcast(word, ir.VectorType(_BIT, width))
            flags = builder.zext(bits, byte_vector)
            start = builder.gep(data, [builder.add(offset_value, _INT64(first_card))])
            builder.store(flags, builder.bitcast(start, byte_vector.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(types.int64, out, types.int64), build


@intrinsic
def write_bits(_: Any, sets: Any, out: Any) -> Any:
    """Write 64 bytes, indexed by card. Bit n says whether the nth of a tuple of sets holds it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sets_value, out_value = args
        width = _INT64.width
        byte_vector = ir.VectorType(_INT8, width)
        zeros = byte_vector(None)
        result = zeros
        for bit, cards in enumerate(cgutils.unpack_tuple(builder, sets_value)):
            is_held = builder.bitcast(cards, ir.VectorType(_BIT, width))
            flags = builder.select(is_held, byte_vector([1 << bit] * width), zeros)
            result = builder.or_(result, flags)
        data = _data_of(context, builder, out, out_value)
        builder.store(result, builder.bitcast(data, byte_vector.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(sets, out), build


@intrinsic
def call_at(_: Any, address: Any, first: Any, second: Any) -> Any:
    """Call the compiled function at an address, which takes two records and returns an int64.

    A function passed as an argument would instead keep its caller out of Numba's cache.
    """
    return types.int64(types.int64, first, second), build_call


@intrinsic
def raise_if_stopped(_: Any) -> Any:
    """Raise here if Ctrl-C was pressed, or this thread's work was called off. It takes the GIL."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        build_python_call(context, builder, check_stop)
        return context.get_dummy_value()

    return types.void(), build


def _repeated(builder: Any, value: Any, vector_type: Any) -> Any:
    """A vector with one value in every lane."""
    in_first_lane = builder.insert_element(vector_type(ir.Undefined), value, _INT32(0))
    all_from_first_lane = ir.VectorType(_INT32, vector_type.count)(None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, all_from_first_lane)


@intrinsic
def add_rows(
    _: Any, start: Any, matrix: Any, offsets: Any, factors: Any, size: Any, out: Any
) -> Any:
    """Add up weighted rows of a flat float32 matrix, LANES columns at once. In NumPy's terms:

    out[:LANES] = start[:LANES] + sum(factors[i] * matrix[offsets[i]:][:LANES] for i in range(size))
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start_value, matrix_value, offsets_value, factors_value, size_value, out_value = args
        start_data = _data_of(context, builder, start, start_value)
        matrix_data = _data_of(context, builder, matrix, matrix_value)
        offsets_data = _data_of(context, builder, offsets, offsets_value)
        factors_data = _data_of(context, builder, factors, factors_value)
        out_data = _data_of(context, builder, out, out_value)
        float_vector = ir.VectorType(ir.FloatType(), LANES)

        def load_vector(pointer: Any) -> Any:
            vector_pointer = builder.bitcast(pointer, float_vector.as_pointer())
            return builder.load(vector_pointer, align=_FLOAT_ALIGNMENT)

        total = cgutils.alloca_once_value(builder, load_vector(start_data))
        with cgutils.for_range(builder, size_value) as loop:
            offset = builder.load(builder.gep(offsets_data, [loop.index]))
            row = load_vector(builder.gep(matrix_data, [offset]))
            factor = builder.load(builder.gep(factors_data, [loop.index]))
            # "contract" lets the product and the sum be one fused instruction.
            term = builder.fmul(row, _repeated(builder, factor, float_vector), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        out_pointer = builder.bitcast(out_data, float_vector.as_pointer())
        builder.store(builder.load(total), out_pointer, align=_FLOAT_ALIGNMENT)
        return context.get_dummy_value()

    return types.void(start, matrix, offsets, factors, types.int64, out), build
