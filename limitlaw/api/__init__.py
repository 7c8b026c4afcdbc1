"""The Python twin of each command, and the results that they return."""
