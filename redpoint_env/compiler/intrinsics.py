"""What the processor does in an instruction or two, and Numba has no word for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from redpoint_env.compiler.internals import build_call, build_python_call, has_instructions
from redpoint_env.util.threads import check_stop

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic(prefer_literal=True)

LANES = 64  # How many floats `add_rows` sums in registers at once.
_BYTE, _HALF, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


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
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), build


@intrinsic
def nth_bit(_: Any, cards: Any, index: Any) -> Any:
    """The place of the set bit that has `index` lower ones."""

    def by_loop(cards: int, index: int) -> int:
        for _ in range(index):
            cards &= cards - 1
        return cards

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if has_instructions(context, "bmi2"):
            kind = ir.FunctionType(_WORD, [_WORD, _WORD])
            deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
            rest = builder.call(deposit, [builder.shl(_WORD(1), args[1]), args[0]])
        else:
            rest = context.compile_internal(builder, by_loop, signature, args)
        return builder.cttz(rest, cgutils.true_bit)

    return types.int64(types.int64, types.int64), build


@intrinsic
def copy_record(_: Any, source: Any, destination: Any) -> Any:
    """Overwrite one record with another of its type."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[1], args[0], _WORD(source.size), 1)
        return context.get_dummy_value()

    return (types.void(source, destination), build) if source == destination else None


def _array_over(context: Any, builder: Any, array_type: Any, pointer: Any, length: Any) -> Any:
    element = context.get_data_type(array_type.dtype)
    size = _WORD(context.get_abi_sizeof(element))
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(pointer, element.as_pointer())
    context.populate_array(
        array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()  # noqa: SLF001


@intrinsic
def scratch(_: Any, length: Any, dtype: Any) -> Any:
    """An uninitialised array of a constant length on the stack. Never return or store it."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            pointer = builder.alloca(context.get_data_type(dtype.dtype), length.literal_value)
            pointer.align = 16
        return _array_over(context, builder, array_type, pointer, _WORD(length.literal_value))

    return array_type(length, dtype), build


@intrinsic
def array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """The array that starts at an address. Its owner must outlive it."""
    array_type = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], _BYTE.as_pointer())
        return _array_over(context, builder, array_type, pointer, args[1])

    return array_type(types.int64, types.int64, dtype), build


@intrinsic
def write_plane(_: Any, cards: Any, out: Any, offset: Any) -> Any:
    """Write a set as 52 bytes of 0 or 1 into a contiguous int8 array, `offset` bytes in."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(out)(context, builder, args[1]).data
        block = ir.VectorType(_BYTE, 32)
        for first in (0, 52 - 32):  # Two vector stores that overlap.
            bits = builder.trunc(builder.lshr(args[0], _WORD(first)), _HALF)
            flags = builder.zext(builder.bitcast(bits, ir.VectorType(ir.IntType(1), 32)), block)
            start = builder.gep(data, [builder.add(args[2], _WORD(first))])
            builder.store(flags, builder.bitcast(start, block.as_pointer()), align=1)
        return context.get_dummy_value()

    fits = out.dtype == types.int8 and out.layout == "C"
    return (types.void(types.int64, out, types.int64), build) if fits else None


@intrinsic
def write_bits(_: Any, sets: Any, out: Any) -> Any:
    """Write 64 bytes. Bit n of each says whether the nth of a tuple of sets holds that card."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = ir.VectorType(_BYTE, 64)
        total = block(None)
        for bit, cards in enumerate(cgutils.unpack_tuple(builder, args[0])):
            flags = builder.bitcast(cards, ir.VectorType(ir.IntType(1), 64))
            total = builder.or_(total, builder.select(flags, block([1 << bit] * 64), block(None)))
        data = context.make_array(out)(context, builder, args[1]).data
        builder.store(total, builder.bitcast(data, block.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(sets, out), build


@intrinsic
def call_at(_: Any, address: Any, first: Any, second: Any) -> Any:
    """Call the compiled function at an address, which takes two records and returns an int64.

    A function passed as an argument would instead keep its caller out of Numba's cache.
    """
    return types.int64(types.int64, first, second), build_call


@intrinsic
def heed_stop(_: Any) -> Any:
    """Raise here if Ctrl-C was pressed, or this thread's work was called off. It takes the GIL."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        build_python_call(context, builder, check_stop)
        return context.get_dummy_value()

    return types.void(), build


@intrinsic
def add_rows(
    _: Any, start: Any, matrix: Any, offsets: Any, factors: Any, size: Any, out: Any
) -> Any:
    """out[:LANES] = start[:LANES] + the sum of factors[i] * matrix[offsets[i]:][:LANES]."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, index = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)

        def element(argument: int, at: Any) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, args[argument])
            return builder.gep(array.data, [at])

        def block(argument: int, at: Any) -> Any:
            return builder.bitcast(element(argument, at), lanes.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(block(0, index(0)), align=4))
        with cgutils.for_range(builder, args[4]) as loop:
            row = builder.load(block(1, builder.load(element(2, loop.index))), align=4)
            factor = builder.load(element(3, loop.index))
            first = builder.insert_element(lanes(ir.Undefined), factor, index(0))
            spread = builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))
            product = builder.fmul(row, spread, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), block(5, index(0)), align=4)
        return context.get_dummy_value()

    return types.void(start, matrix, offsets, factors, types.int64, out), build
