"""Metrics, linkage, outliers, flat clusterings and barcode distances, with their predicates."""
