"""Relations and ordered terms of the user's own, computed by a Python function of a structure."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from numpy.typing import ArrayLike

from limitlaw.errors import LimitlawError, require_integer
from limitlaw.logic.language.parser import is_name
from limitlaw.logic.language.vocabulary import Predicate
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.model import LARGEST_ARITY
from limitlaw.structures.structure import Structure

#: From a structure to an array with one axis of length n for each argument.
TableFunction = Callable[[Structure], ArrayLike]


def relation(
    name: str,
    arity: int,
    function: TableFunction,
    *,
    needs: str | Iterable[str] = (),
    needs_values: bool = False,
    definition: str | None = None,
) -> Predicate:
    """A relation to pass as `predicates=[...]`. `function` returns its table of truth values.

    The function must not depend on how the elements are numbered, or `count` will be wrong.
    `needs` names the symbols that it reads, and `needs_values` refuses models where they are only
    ranks. `definition` says the same in the language, of x, y and z, so that `verify` can use it.

    >>> hub = relation("hub", 1, lambda s: s["E"].sum(axis=1) == len(s) - 1, needs="E")
    >>> print(hub)
    hub(x)
    """
    if not (isinstance(name, str) and is_name(name)) or name == "n":
        raise LimitlawError(f"{name!r} cannot name a symbol; use a word such as isolated.")
    if name in ("d", "birth", "death", "E"):
        raise LimitlawError(f"{name} is a structure's own symbol, and would hide yours.")
    arity = require_integer(f"The arity of {name}", arity, 1, LARGEST_ARITY)
    if not callable(function):
        raise LimitlawError(f"Give {name} a function from a structure to its table.")
    needed = (needs,) if isinstance(needs, str) else tuple(needs)
    if needs_values and not needed:
        raise LimitlawError(f"Say whose values {name} needs, as in needs='d'.")
    build = partial(_table, function)
    return Predicate(name, arity, needed, build, needs_values=needs_values, definition=definition)


def term(
    name: str,
    arity: int,
    function: TableFunction,
    *,
    scale_of: str | None = None,
    needs: str | Iterable[str] = (),
    needs_values: bool = False,
    definition: str | None = None,
) -> Predicate:
    """An ordered term, made like a `relation`. `function` returns its table of numbers.

    With `scale_of="d"` the entries are on the scale of d, and compare with it even where d has
    only ranks. A `definition` then says that the term is at most d(u,v).
    """
    if definition is not None and not scale_of:
        raise LimitlawError(f"A definition compares {name} with a symbol. Give it as scale_of.")
    needed = [needs] if isinstance(needs, str) else list(needs)
    needed += [scale_of] if scale_of and scale_of not in needed else []
    made = relation(name, arity, function, needs=needed, needs_values=needs_values)
    return replace(made, scale_of=scale_of or "", definition=definition)


def _table(function: TableFunction, structure: Structure, stop: Stop) -> ArrayLike:
    stop.check()
    return function(structure)
