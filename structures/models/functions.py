"""The user's own model: Python functions that draw, and perhaps list, its structures."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from numbers import Rational
from typing import Any, TypeVar

import numpy as np

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.canonical import canonical_form
from limitlaw.structures.enumeration.cases import Cases
from limitlaw.structures.enumeration.listed import MOST_LISTED, Listed, ListedSpace
from limitlaw.structures.enumeration.spaces import Space
from limitlaw.structures.models.chance import Amount
from limitlaw.structures.models.model import Axioms, Model
from limitlaw.structures.signature import Signature, Sort
from limitlaw.structures.structure import Structure

T = TypeVar("T")

#: Where a function's signature is looked for, if it has no structure of the size asked.
_TRIAL_SIZES = range(3, 33)


@dataclass(frozen=True)
class FunctionModel(Model):
    """Each function takes n first, and by keyword those parameters that it names."""

    #: Of `(n, rng)`, to one structure.
    function: Callable[..., Structure]
    #: To every structure of size n, each alone or with its weight.
    structures: Callable[..., Iterable[Any]] | None = None
    sentences: tuple[str, ...] | None = None
    #: To whether there is a structure of size n.
    sizes: Callable[..., bool] | None = None
    parameters: tuple[tuple[str, Amount], ...] = ()
    trial_size: int = field(default=3, compare=False)

    @property
    def calls_user(self) -> bool:
        return True

    def with_parameters(self, values: Mapping[str, Amount], trial_size: int) -> "FunctionModel":
        """The model with those of the values that its functions name."""
        named = [name for part in self._functions for name in _keywords(*part)]
        known = {**dict(self.parameters), **values}
        taken = tuple((name, known[name]) for name in dict.fromkeys(named) if name in known)
        return replace(self, parameters=taken, trial_size=trial_size)

    @property
    def _functions(self) -> list[tuple[Callable[..., Any], int]]:
        """Each with the number of arguments that it takes by position."""
        given = [(self.function, 2), (self.structures, 1), (self.sizes, 1)]
        return [(function, leading) for function, leading in given if function is not None]

    def __str__(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        given = ", ".join(f"{key}={value}" for key, value in self.parameters)
        return f"{name}({given})" if given else name

    def bound(self, function: Callable[..., T], leading: int, size: int) -> Callable[..., T]:
        """The function with its parameters' values at this size.

        A whole number is an int. Another is a float for the sampler, and else a Fraction if exact.
        """
        values, keywords = dict(self.parameters), dict[str, Any]()
        for name, is_needed in _keywords(function, leading).items():
            if name in values:
                keywords[name] = _number(values[name], size, exact=function is not self.function)
            elif is_needed:
                raise LimitlawError(
                    f"The model {self} needs a value for {name}, as in parameters={{{name!r}: 1}}."
                )
        return partial(function, size, **keywords)

    @cached_property
    def _samplers(self) -> dict[int, Callable[..., Structure]]:
        """By size, so that a sample pays nothing for the parameters."""
        return {}

    @cached_property
    def signature(self) -> Signature:
        errors = []
        for size in (self.trial_size, *_TRIAL_SIZES):
            try:
                return self.draw(size, 0, Stop()).signature
            except Exception as error:  # the user's code may raise anything at a size that it lacks
                errors.append(error)
        raise errors[0]

    @property
    def axioms(self) -> Axioms | None:
        # The solver's entries are finite and exact.
        if self.sentences is None or any(
            s.unbounded or s.inexact or s.sort is Sort.TEXT for s in self.signature.symbols
        ):
            return None
        covers = f"every structure that satisfies the axioms of {self}"
        return Axioms(covers, self.sentences, parameters=self.parameters)

    def space(self, size: int) -> Space | None:
        return None if self.structures is None else _UserSpace(size, self)

    def require_size(self, size: int) -> None:
        if self.sizes is not None and not self.bound(self.sizes, 1, size)():
            raise LimitlawError(f"The model {self} has no structure of size {size:,}.")

    def has_size(self, size: int) -> bool:
        """Without `sizes`, a function that fails at a size is taken to have no structure there."""
        if self.sizes is not None:
            return super().has_size(size)
        try:
            self.draw(size, 0, Stop())
        except Exception:
            return False
        return True

    def draw(self, size: int, key: int, stop: Stop) -> Structure:
        stop.check()
        if size not in self._samplers:
            self.require_size(size)
            self._samplers[size] = self.bound(self.function, 2, size)
        return self.checked(self._samplers[size](np.random.default_rng(key)))

    def checked(self, structure: object) -> Structure:
        if not isinstance(structure, Structure):
            raise LimitlawError(
                f"The model {self} returned a {type(structure).__name__}, not a structure. "
                "Wrap it in ll.distances, ll.points, ll.barcode or ll.graph."
            )
        return structure


def _keywords(function: Callable[..., Any], leading: int) -> Mapping[str, bool]:
    """The names that a function takes after its leading arguments, and whether it needs each."""
    listed = inspect.signature(function).parameters.values()
    return {
        parameter.name: parameter.default is parameter.empty
        for place, parameter in enumerate(listed)
        if parameter.kind is parameter.KEYWORD_ONLY
        or (parameter.kind is parameter.POSITIONAL_OR_KEYWORD and place >= leading)
    }


def _number(amount: Amount, size: int, exact: bool) -> int | float | Fraction:
    if (fraction := amount.rational(size)) is None:
        return amount.at(size)
    if fraction.denominator == 1:
        return int(fraction)
    return fraction if exact else float(fraction)


@dataclass(frozen=True)
class _UserSpace(ListedSpace):
    """Weights may be any fractions, so a case reports as its heads its weight's place in a list."""

    model: FunctionModel
    _shares: list[Fraction] = field(default_factory=list, init=False, compare=False)

    @property
    def labelled_bits(self) -> float:
        return 0  # nothing is known before they are listed

    def obstacle(self, distinct: bool) -> str | None:
        if distinct and len(self.model.signature.symbols) > len(self.model.signature.relations):
            raise LimitlawError(
                f"The structures of {self.model} have values, which isomorphism ignores, so they "
                "cannot be put in classes. Use count."
            )
        return None

    def probability(self, weights: Mapping[int, int]) -> Fraction:
        return sum((self._shares[place] * times for place, times in weights.items()), Fraction())

    def cases(self, stop: Stop, distinct: bool = False) -> Cases:
        cases = super().cases(stop)
        assert isinstance(cases, Listed)
        return self._classes(cases, stop) if distinct else cases

    def listing(self, stop: Stop) -> tuple[Cases, int]:
        signature, weights = self.model.signature, []
        tables: dict[str, list[Any]] = {name: [] for name in signature.names}
        for structure, weight in self._weighted(stop):
            weights.append(weight)
            for name, stack in tables.items():
                stack.append(np.array(structure.tables[name].to_numpy()))
            if len(weights) > MOST_LISTED:
                raise TooLarge(
                    f"{self.model} lists more than {MOST_LISTED:,} structures at "
                    f"n = {self.size:,}. List one of each class, with its weight, or use estimate."
                )
            if len(weights).bit_count() == 1:
                used = len(weights) * sum(stack[0].nbytes for stack in tables.values())
                require_memory(4 * used, f"The structures of {self.model} at n = {self.size:,}")
        if not (total := sum(weights)):
            raise LimitlawError(f"The model {self.model} lists no structure of size {self.size:,}.")
        heads = self._places([weight / total for weight in weights])
        stacked = {name: np.array(stack) for name, stack in tables.items()}
        ones = np.ones(len(heads), np.int64)
        return Listed(signature, self.size, stacked, ones, heads, has_ties=True), len(heads)

    def _weighted(self, stop: Stop) -> Iterator[tuple[Structure, Fraction]]:
        model, size = self.model, self.size
        assert model.structures is not None
        for item in model.bound(model.structures, 1, size)():
            stop.check()
            structure, weight = item if isinstance(item, tuple) and len(item) == 2 else (item, 1)
            structure = model.checked(structure)
            if not isinstance(weight, Rational) or weight < 0:
                raise LimitlawError(
                    f"The model {model} lists a weight of {weight!r}. For an exact count it must "
                    "be a whole number or a Fraction, and not negative."
                )
            if structure.size != size or structure.signature != model.signature:
                raise LimitlawError(
                    f"At n = {size:,} the model {model} lists {structure!r}. Each structure must "
                    "have n elements, and the kind, symbols and laws of the model's samples."
                )
            if structure.tolerance is not None:
                raise LimitlawError(
                    f"The model {model} lists distances that were computed from coordinates, and "
                    "so rounded. For an exact count, list them with ll.distances."
                )
            if weight:
                yield structure, Fraction(int(weight.numerator), int(weight.denominator))

    def _places(self, shares: list[Fraction]) -> Any:
        places = {share: len(self._shares) + k for k, share in enumerate(dict.fromkeys(shares))}
        self._shares.extend(places)
        return np.array([places[share] for share in shares], np.int64)

    def _classes(self, cases: Listed, stop: Stop) -> Listed:
        """The first case of each class, weighing as many as were listed, each at their mean."""
        if self.size >= 64:
            raise TooLarge("Structures are put in classes only below n = 64.")
        cursor, members = cases.cursor(stop), dict[bytes, list[int]]()
        kernel, form = canonical_form(cursor.structure, stop)
        for index in range(cases.count):
            cursor.move(index)
            kernel()
            members.setdefault(form.tobytes(), []).append(index)
        groups, heads = list(members.values()), np.asarray(cases.heads)
        means = [self.probability(Counter(heads[group].tolist())) / len(group) for group in groups]
        firsts = [group[0] for group in groups]
        return replace(
            cases,
            tables={name: stack[firsts] for name, stack in cases.tables.items()},
            weights=np.array(list(map(len, groups))),
            heads=self._places(means),
        )
