"""Finite structures, random models, enumeration and persistence."""
