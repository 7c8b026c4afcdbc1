"""Formulas at one size as Boolean circuits, and those circuits in z3 and sympy."""
