"""Features of comments, computed for many threads at once. None of them reads a vote."""
