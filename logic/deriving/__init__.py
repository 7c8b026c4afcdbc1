"""Probabilities and means at every size, by the moments of pattern counts.

A sentence is expanded into a signed sum of patterns (`expansion`), the mean of each pattern's count
is an integral over the gaps between a few values (`integrals`), and those are summed into a
formula (`closed_forms`) or followed as n grows (`growth`, `scaling`).
"""
