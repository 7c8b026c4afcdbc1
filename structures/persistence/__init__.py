"""Vietoris-Rips complexes and their persistence."""
