"""Named tuples that have more fields than they unpack to.

Programs unpack results such as a `Timestep`, so one more field in the tuple would break them. A
later field is therefore an ordinary attribute, outside the tuple.
"""

from typing import Any, Self

from redpoint_env.util.checks import unknown_name


class LaterFields:
    """A mixin that makes a named tuple's `_asdict` and `_replace` cover its later fields too.

    List it before the named tuple among a class's bases, and annotate the later fields in that
    class, each with a default:

    >>> from collections import namedtuple
    >>> class Point(LaterFields, namedtuple("Point", ["x", "y"])):
    ...     label: str = ""
    >>> point = Point(1, 2)._replace(label="home")
    >>> tuple(point), point.label
    ((1, 2), 'home')
    """

    # `self` and `cls` are Any where they are used as the named tuple, which no type here can say.

    def _asdict(self: Any) -> dict[str, Any]:
        unpacked = dict(zip(self._fields, self, strict=True))
        return unpacked | vars(self)

    def _replace(self, **changes: object) -> Self:
        return self.of(self._asdict() | changes)

    @classmethod
    def of(cls: Any, fields: dict[str, Any]) -> Any:
        # An instance from its fields by name. Later ones may be left out.
        later = list(cls.__annotations__)
        known = [*cls._fields, *later]
        for name in fields:
            if name not in known:
                raise unknown_name(f"field of {cls.__name__}", name, known)
        made = cls(*(fields[name] for name in cls._fields))
        for name in later:
            if name in fields:
                setattr(made, name, fields[name])
        return made
