"""Typed records, the tables that hold them, and reading and writing those tables."""
