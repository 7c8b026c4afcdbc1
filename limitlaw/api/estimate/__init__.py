"""`ll.estimate`, and `ll.load` for the runs that it saves."""

from limitlaw.api.estimate.result import Estimate
from limitlaw.api.estimate.rows import MeanRow, ProbabilityRow
from limitlaw.api.estimate.run import GivenUp, estimate, load

__all__ = ["Estimate", "GivenUp", "MeanRow", "ProbabilityRow", "estimate", "load"]
