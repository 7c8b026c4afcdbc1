"""What all computation rests on: the stop flag, native calls, memory, randomness, workers."""
