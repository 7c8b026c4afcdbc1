"""Questions for a solver: formulas grounded for z3 and sympy, and validity."""
