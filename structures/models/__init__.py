"""Random models, one module for each family."""
