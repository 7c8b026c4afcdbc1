"""The search for short sentences whose probability goes neither to 0 nor to 1."""
