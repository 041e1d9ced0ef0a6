"""Python's ways into the core: for one deal, and for many.

A deal's index in an array of deals is its *row*. The caller makes every array, outputs too, and
leaves an optional one out by passing it with no rows. Even a single record comes as an array of
one, which is far cheaper for Python to pass.
"""
