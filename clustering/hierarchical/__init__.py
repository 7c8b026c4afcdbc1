"""Linkage, dendrograms, and the chance of an outlier."""
