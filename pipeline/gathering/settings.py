"""How gathered records are stored."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.settings import setting


@dataclass(frozen=True)
class StorageSettings:
    SECTION: ClassVar[str] = "storage"

    pseudonyms: bool = setting(
        False, "Store authors under pseudonyms, those already stored too. It cannot be undone."
    )
