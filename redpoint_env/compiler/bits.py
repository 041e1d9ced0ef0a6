"""`for card in each(cards)`: a loop over a set's bits, as quick as one written by hand.

To Numba, an iterator is a type, a model of its data, and the code that takes its next item. This
one's data is a single word, which holds the cards that the loop has yet to visit.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model

from redpoint_env.compiler.intrinsics import intrinsic


class _BitsType(types.SimpleIteratorType):
    """Numba's type for the iterator."""


_BITS = _BitsType("redpoint_bits", types.int64)


@register_model(_BitsType)
class _BitsModel(models.StructModel):
    """The iterator's data: a pointer to the remaining cards, which lie on the stack."""

    def __init__(self, manager: Any, bits_type: Any) -> None:
        members = [("remaining", types.EphemeralPointer(types.int64))]
        super().__init__(manager, bits_type, members)


@intrinsic
def each(_: Any, cards: Any) -> Any:
    """Iterate over the cards of a set, lowest first."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = cgutils.alloca_once_value(builder, args[0])
        return cgutils.make_anonymous_struct(builder, [pointer])

    return _BITS(types.int64), build


@lower_builtin("iternext", _BITS)
@iternext_impl(RefType.UNTRACKED)
def _build_next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    """Emit one step of the loop: yield the lowest remaining card, and remove it."""
    pointer = builder.extract_value(args[0], 0)
    remaining = builder.load(pointer)
    result.set_valid(builder.icmp_signed("!=", remaining, remaining.type(0)))
    result.yield_(builder.cttz(remaining, cgutils.true_bit))
    without_lowest = builder.and_(remaining, builder.sub(remaining, remaining.type(1)))
    builder.store(without_lowest, pointer)
