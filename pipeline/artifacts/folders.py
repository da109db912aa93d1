"""One artifact: a folder that appears whole, with a manifest of what made it and what it holds."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pipeline.artifacts.atomic import DRAFT_SUFFIX, remove
from pipeline.artifacts.digests import FileDigests, digest_of, file_digest, read_record
from pipeline.jsonl import write_json

MANIFEST = "manifest.json"


def readable_name(folder: Path) -> str:
    """The same for every version of an artifact, and for its draft."""
    return folder.name.lstrip(".").rpartition("-")[0]


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty unless the manifest is as it was written."""
    manifest = read_record(folder / MANIFEST)
    return manifest if manifest.pop("checksum", None) == digest_of(manifest) else {}


def versions(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    """Every artifact of the same readable name, with its manifest, newest first."""
    found = [(path, read_manifest(path)) for path in folder.parent.glob(f"{readable_name(folder)}-*")]
    return sorted((pair for pair in found if pair[1]), key=lambda pair: pair[1]["built"], reverse=True)


def damage(folder: Path, digests: FileDigests) -> str | None:
    """The name of a file of the artifact that is gone or altered."""
    manifest = read_manifest(folder)
    return digests.first_mismatch(folder, manifest["files"]) if manifest else MANIFEST


def write_artifact(folder: Path, fill: Callable[[Path], Any], description: dict[str, Any]) -> None:
    """The caller holds the lock of the artifact's readable name."""
    draft = folder.with_name(f".{folder.name}{DRAFT_SUFFIX}")
    remove(draft)
    draft.mkdir(parents=True)
    try:
        start = time.perf_counter()
        counts = fill(draft)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        manifest = description | {
            "built": datetime.now(UTC).isoformat(timespec="microseconds"),
            "seconds": round(time.perf_counter() - start, 3),
            "counts": counts,
            "files": {path.relative_to(draft).as_posix(): file_digest(path) for path in files},
        }
        # The checksum is of the manifest as it reads back, whatever types the stage counted in.
        write_json(draft / MANIFEST, manifest)
        manifest = read_record(draft / MANIFEST)
        write_json(draft / MANIFEST, manifest | {"checksum": digest_of(manifest)})
        remove(folder)
        draft.rename(folder)
    finally:
        remove(draft)
