"""Named tuples that have more fields than they unpack to."""

from typing import Any, Self

from redpoint_env.util.checks import unknown_name


class LaterFields:
    """Goes before a named tuple among a class's bases. The class annotates the later fields."""

    def _asdict(self: Any) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True)) | vars(self)

    def _replace(self, **changes: Any) -> Self:
        return self.of(self._asdict() | changes)

    @classmethod
    def of(cls: Any, fields: dict[str, Any]) -> Any:
        known = [*cls._fields, *cls.__annotations__]
        for name in fields.keys() - known:
            raise unknown_name(f"field of {cls.__name__}", name, known)
        made = cls(*(fields[name] for name in cls._fields))
        vars(made).update({name: fields[name] for name in cls.__annotations__ if name in fields})
        return made
