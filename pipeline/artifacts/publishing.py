"""Putting a finished report in the workspace's reports folder, which stays readable throughout."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pipeline.artifacts.atomic import DRAFT_SUFFIX, link_or_copy, replacing
from pipeline.artifacts.digests import FileDigests, read_record, write_record
from pipeline.artifacts.folders import read_manifest
from pipeline.gathering.settings import StorageSettings
from pipeline.workspace import Workspace

_NOTHING: dict[str, Any] = {"report": None, "artifacts": [], "files": [], "pseudonyms": False}


def last_publication(workspace: Workspace) -> dict[str, Any]:
    """The `report`, the `artifacts` behind it and its `files`; the last two also `before` it."""
    return _NOTHING | {"before": _NOTHING} | read_record(workspace.cache / "published.json")


def _site_files(pieces: Sequence[Path]) -> dict[str, tuple[Path, str]]:
    """By name, each file's artifact and digest. The pieces are the shards' parts, and last the pages."""
    return {
        name: (piece, digest)
        for piece in pieces
        for name, digest in read_manifest(piece).get("files", {}).items()
        if name.startswith("data/") or name.endswith(".html")
    }


def is_published(workspace: Workspace, pieces: Sequence[Path], digests: FileDigests) -> bool:
    if last_publication(workspace)["report"] != pieces[-1].name:
        return False
    files = {name: digest for name, (_, digest) in _site_files(pieces).items()}
    return "index.html" in files and not digests.first_mismatch(workspace.reports, files)


def publish(
    workspace: Workspace, pieces: Sequence[Path], artifacts: Iterable[Path], digests: FileDigests
) -> None:
    report, files = pieces[-1], _site_files(pieces)
    # Data files are named by their content, so they can all arrive before the pages that load them.
    for name in sorted(files, key=lambda name: ("/" not in name, name == "index.html")):
        piece, digest = files[name]
        if digests.first_mismatch(workspace.reports, {name: digest}):
            with replacing(workspace.reports / name) as draft:
                link_or_copy(piece / name, draft)
    last = last_publication(workspace)
    before = last.pop("before")
    if last["report"] != report.name:
        before = last
    hides_names = workspace.settings(StorageSettings).pseudonyms
    if hides_names and not before.get("pseudonyms"):  # what came before holds real names
        before = _NOTHING
    # A page that is open in a browser still loads the data of the report before.
    remove_report_files(workspace, keep=[*files, *(name for name in before["files"] if "/" in name)])
    names = [folder.name for folder in artifacts]
    record = {"report": report.name, "artifacts": names, "files": list(files), "before": before}
    write_record(workspace.cache / "published.json", record | {"pseudonyms": hides_names})


def remove_report_files(workspace: Workspace, keep: Iterable[str] = ()) -> None:
    """Files that the user put beside the report stay."""
    reports = workspace.reports
    ours = {reports / name for name in ["index.html", *last_publication(workspace)["files"]]}
    ours.update(reports.glob("data/**/*"), reports.glob(f".*{DRAFT_SUFFIX}"))
    for path in ours - {reports / name for name in keep}:
        if path.is_file():
            path.unlink()
