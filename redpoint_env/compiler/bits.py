"""`for card in each(cards)`: a loop over a set's bits, as quick as one written by hand."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model

from redpoint_env.compiler.intrinsics import intrinsic


class _BitsType(types.SimpleIteratorType):
    pass


_BITS = _BitsType("redpoint_bits", types.int64)


@register_model(_BitsType)
class _BitsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("left", types.EphemeralPointer(types.int64))])


@intrinsic
def each(_: Any, cards: Any) -> Any:
    """The cards of a set, lowest first."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left = cgutils.alloca_once_value(builder, args[0])
        return cgutils.make_anonymous_struct(builder, [left])

    return _BITS(types.int64), build


@lower_builtin("iternext", _BITS)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    place = builder.extract_value(args[0], 0)
    left = builder.load(place)
    result.set_valid(builder.icmp_signed("!=", left, left.type(0)))
    result.yield_(builder.cttz(left, cgutils.true_bit))
    builder.store(builder.and_(left, builder.sub(left, left.type(1))), place)
