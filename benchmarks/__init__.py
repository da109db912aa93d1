"""Timings beside the tools a user would otherwise pick. Run one as `python -m benchmarks.NAME`."""
