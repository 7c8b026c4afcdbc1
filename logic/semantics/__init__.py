"""What a formula means on one structure: its value, and the elements that witness it."""
