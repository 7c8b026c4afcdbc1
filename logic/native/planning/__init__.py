"""From a rewritten formula to a printable plan of loops and tables."""
