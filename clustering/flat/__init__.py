"""Clusterings without a hierarchy: by centres and by density."""
