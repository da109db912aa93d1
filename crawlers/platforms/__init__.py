"""One module a platform, with a `NAME` and a `read(page)` that gives None for a page that is not its own."""
