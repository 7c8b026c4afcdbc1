"""Going through all of a model's structures of one size, in native code."""
