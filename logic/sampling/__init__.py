"""Answering a question on random samples: a job, its two kinds of worker, and the tally."""

from limitlaw.logic.sampling.job import Property, SamplingJob
from limitlaw.logic.sampling.tallies import PATIENCE, RareCondition, Series, Tally, tally

__all__ = ["PATIENCE", "Property", "RareCondition", "SamplingJob", "Series", "Tally", "tally"]
