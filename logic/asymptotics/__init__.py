"""Where a probability goes as n grows: proofs, closed forms and sampled trends."""
