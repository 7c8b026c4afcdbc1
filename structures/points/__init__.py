"""Points with coordinates, and the metrics between them."""
