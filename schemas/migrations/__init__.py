"""Alembic's environment, and one revision for each version of the database's format."""
