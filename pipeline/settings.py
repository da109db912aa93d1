"""Declaring a setting. A group of settings is a frozen dataclass with a `SECTION` of luigi.cfg."""

from dataclasses import MISSING, field
from typing import Any


def setting(default: Any, comment: str, *, paper: Any = MISSING) -> Any:
    """A field with its comment for luigi.cfg, and its value under `--preset paper` if that differs."""
    metadata = {"comment": comment} if paper is MISSING else {"comment": comment, "paper": paper}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)
