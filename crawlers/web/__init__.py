"""The crawl: what may be fetched, how fast, in what order, and what is remembered for the next time."""
