"""The figures, quotes and digests that the report and the terminal both give."""
