"""Eight floats that are worked on at once. Each lane rounds exactly as a float32 would."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from redpoint_env.compiler.intrinsics import intrinsic

WIDTH = 8
Lanes = Any
_FLOATS, _DOUBLES = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("redpoint_lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _define(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(function, _LANES, _LANES)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args)
    )


for _name in ("add", "mul"):
    _define(getattr(operator, _name), f"f{_name}")
_define(operator.truediv, "fdiv")


def _place(context: Any, builder: Any, array_type: Any, array: Any, at: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """The lanes that start `at` floats into a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_place(context, builder, array, args[0], args[1], _FLOATS), align=4)

    return _LANES(array, types.int64), build


@intrinsic
def store(_: Any, lanes: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[0], _place(context, builder, array, args[1], args[2], _FLOATS), align=4)
        return context.get_dummy_value()

    return types.void(_LANES, array, types.int64), build


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INTEGERS(None))

    return _LANES(types.float32), build


def picking(places: Sequence[int]) -> Callable[[Lanes, Lanes], Lanes]:
    """A function that picks these places from the sixteen lanes of its two arguments."""

    @intrinsic
    def pick(_: Any, first: Any, second: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.shuffle_vector(*args, _INTEGERS(list(places)))

        return _LANES(_LANES, _LANES), build

    return pick


def rounding(*factors: Sequence[float], most: int) -> Callable[[Lanes, Any, int], None]:
    """A function that writes lanes as bytes: times each of `factors` in float64, to the nearest."""

    @intrinsic
    def write(_: Any, lanes: Any, array: Any, at: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values, top = builder.fpext(args[0], _DOUBLES), _INTEGERS([most] * WIDTH)
            for each in factors:
                values = builder.fmul(values, _DOUBLES(list(map(float, each))))
            whole = builder.fptosi(builder.fadd(values, _DOUBLES([0.5] * WIDTH)), _INTEGERS)
            whole = builder.select(builder.icmp_signed("<", whole, top), whole, top)
            small = ir.VectorType(ir.IntType(8), WIDTH)
            place = _place(context, builder, array, args[1], args[2], small)
            builder.store(builder.trunc(whole, small), place, align=1)
            return context.get_dummy_value()

        return types.void(_LANES, array, types.int64), build

    return write
