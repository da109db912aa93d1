"""Rows out of the database and the artifacts, for programs and spreadsheets."""
