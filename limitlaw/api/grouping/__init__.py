"""Clustering data: the methods, their options and their results."""

from limitlaw.api.grouping.hierarchy import Hierarchy, dendrogram
from limitlaw.api.grouping.methods import cluster
from limitlaw.api.grouping.partition import Clustering

__all__ = ["Clustering", "Hierarchy", "cluster", "dendrogram"]
