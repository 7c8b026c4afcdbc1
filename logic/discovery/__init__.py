"""Searches through short sentences: for a limit between 0 and 1, or to tell classes apart."""
