"""What a model draws independently, for the methods that derive probabilities."""

from dataclasses import dataclass

from limitlaw.structures.models.chance import Chance


@dataclass(frozen=True)
class Independent:
    """Every entry of every table is its own random variable, up to its symbol's declared laws.

    An entry of a relation is a coin. An entry of an ordered term is uniform on (0, 1).
    """

    #: The chance that a coin shows heads. None if there are no relations.
    chance: Chance | None = None
    #: Unary terms whose values are drawn and then sorted within each element, least first.
    ascending: tuple[str, ...] = ()
    #: False if this describes the model only while each term is compared with itself alone.
    terms_compare: bool = True
