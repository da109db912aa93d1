"""Artifacts on disk: writing them whole, checking them, publishing the report and freeing space."""
