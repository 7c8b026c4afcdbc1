"""Random edge orders that are never stored: each entry is computed from a key when it is read."""
