"""Exact probabilities and distributions, by going through every structure up to isomorphism."""

from limitlaw.logic.counting.distribution import counting_cost, exact_probability

__all__ = ["counting_cost", "exact_probability"]
