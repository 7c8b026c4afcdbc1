"""Rewrites of checked trees. Each keeps the meaning on every structure that is not empty."""
