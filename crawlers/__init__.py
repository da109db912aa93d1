"""Getting records in: spiders, saved pages and files."""
