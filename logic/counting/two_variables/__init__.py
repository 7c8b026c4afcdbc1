"""Exact probabilities of two-variable sentences on independent coins, in time polynomial in n.

After Van den Broeck, Meert and Darwiche (2014) and, for counting quantifiers, Kuželka (2021).
`formulas` finds the two-variable form, `cells` sorts the elements into types, `sums` adds over how
many there are of each, and `route` forecasts the work.
"""
