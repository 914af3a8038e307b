"""For each kind of benchmark: what is shown, the gold answer, how an answer is read, and what it counts for."""
