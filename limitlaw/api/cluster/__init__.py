"""Clustering data: the methods, their options and their results."""

from limitlaw.api.cluster.hierarchy import Hierarchy, dendrogram
from limitlaw.api.cluster.methods import cluster
from limitlaw.api.cluster.partition import Clustering

__all__ = ["Clustering", "Hierarchy", "cluster", "dendrogram"]
