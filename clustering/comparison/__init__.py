"""How far apart two structures are: by their bars' values, or by their relations alone."""
