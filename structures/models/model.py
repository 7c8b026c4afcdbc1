"""What a random model is: a frozen, picklable record that can draw a structure of any size."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.runtime.kernels import FAILED, Call
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import table_bytes
from limitlaw.structures.models.independence import Independent
from limitlaw.structures.signature import Signature
from limitlaw.structures.structure import Structure

#: Elements are numbered in 32 bits, and so are a barcode's 2n endpoints.
LARGEST_SIZE = 10**9


@dataclass(frozen=True)
class Sampler:
    """Kernels that, called in turn with one key, overwrite `structure` with that key's sample."""

    structure: Structure
    calls: tuple[Call, ...]

    def draw(self, key: int) -> Structure:
        if any(call(key) == FAILED for call in self.calls):
            raise TooLarge("A sample outgrew its buffers. Run again with another seed.")
        return self.structure


class Model(ABC):
    """A distribution on labelled structures for each n. `str` gives text that reads back as it.

    A model overrides `sampler` if it can draw in native code, and `draw` otherwise.
    """

    @property
    @abstractmethod
    def signature(self) -> Signature: ...

    @property
    def independent(self) -> Independent | None:
        """The independent variables that the model draws, if that is all it does."""
        return None

    def memory(self, size: int) -> int:
        """The bytes that one worker needs to draw a sample."""
        return sum(table_bytes(symbol, size) for symbol in self.signature.symbols)

    def density(self, size: int) -> float | None:
        """The chance that a relation holds of a tuple, if known: a hint for the planner."""
        return None

    def require_fit(self, size: int) -> None:
        """Refuse a size that cannot be drawn, before anything is allocated."""
        if size > LARGEST_SIZE:
            raise TooLarge(f"n is {size:,}, and the largest size is {LARGEST_SIZE:,}.")
        require_memory(self.memory(size), f"One sample of {self} at n = {size:,}")

    def sampler(self, size: int, stop: Stop) -> Sampler | None:
        """Fresh buffers with the kernels that fill them; None if the model draws in Python."""
        return None

    def draw(self, size: int, key: int, stop: Stop) -> Structure:
        """The sample with this key, in memory of its own."""
        sampler = self.sampler(size, stop)
        assert sampler is not None, "a model overrides sampler or draw"
        return sampler.draw(key)


@dataclass(frozen=True)
class FunctionModel(Model):
    """The user's own function of `(n, rng)`. Its signature is that of a trial at `trial_size`."""

    function: Callable[[int, np.random.Generator], Structure]
    trial_size: int

    def __str__(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    @cached_property
    def signature(self) -> Signature:
        return self.draw(self.trial_size, 0, Stop()).signature

    def draw(self, size: int, key: int, stop: Stop) -> Structure:
        stop.check()
        structure = self.function(size, np.random.default_rng(key))
        if not isinstance(structure, Structure):
            raise LimitlawError(
                f"The model {self} returned a {type(structure).__name__}, not a structure. "
                "Wrap it in ll.distances, ll.points, ll.barcode or ll.graph."
            )
        return structure
