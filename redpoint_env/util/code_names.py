"""Reading which names a function's code uses."""

from types import CodeType


def names_in(code: CodeType) -> list[str]:
    """The globals and the attributes that some code names, its lambdas and comprehensions too."""
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += names_in(constant)
    return names
