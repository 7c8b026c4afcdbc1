"""`ll.estimate`, and `ll.load` for the runs that it saves."""

from limitlaw.api.estimating.result import Estimate
from limitlaw.api.estimating.rows import MeanRow, ProbabilityRow
from limitlaw.api.estimating.running import GivenUp, estimate, load

__all__ = ["Estimate", "GivenUp", "MeanRow", "ProbabilityRow", "estimate", "load"]
