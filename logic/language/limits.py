"""The stated limits on a formula. Each is far above what people write by hand."""

from limitlaw.errors import TooLarge
from limitlaw.logic.language.syntax import Node

LONGEST_TEXT = 100_000
DEEPEST_NESTING = 100
MOST_DEFINITIONS = 500
LARGEST_EXPANSION = 20_000


def require_shallow(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise TooLarge(
            f"The formula nests more than {DEEPEST_NESTING} levels deep, counting each bound "
            "variable as a level and with definitions expanded."
        )


def require_small(length: int) -> None:
    if length > LARGEST_EXPANSION:
        raise TooLarge(
            f"With its definitions and counting expanded, "
            f"the formula has more than {LARGEST_EXPANSION:,} parts."
        )


def require_within_limits(tree: Node) -> None:
    require_shallow(tree.depth)
    require_small(tree.length)
