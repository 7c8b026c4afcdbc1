"""Other ways to evaluate the sentences of `benchmarks.evaluation`."""
