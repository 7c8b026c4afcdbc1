"""Proofs that a sentence holds at every size, or from some size on."""
