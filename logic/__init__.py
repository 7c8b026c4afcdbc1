"""Formulas and all that is asked of them: evaluate, estimate, count, verify, limit, games."""
