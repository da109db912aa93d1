"""A step is one call of a stage's function. Its fingerprint is taken from that very call."""

import dataclasses
import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.artifacts.digests import FileDigests, digest_of
from pipeline.artifacts.folders import readable_name, write_artifact
from pipeline.garbage import rare_collections
from pipeline.plan.code import code_digest
from pipeline.plan.kinds import KINDS
from pipeline.plan.rows import Shard
from pipeline.workspace import Workspace

MODELS = Path(__file__).parents[1] / "models"


@dataclass(eq=False, repr=False)
class Step:
    """Calls `function(*inputs, destination, *settings)`, with steps as folders and shards as rows."""

    kind: str
    index: int | None  # of its shard
    inputs: Sequence[Any]
    settings: Sequence[Any]
    made_from: dict[str, Any]
    recipe: str  # the fingerprint as it would be with any rows
    folder: Path
    remarks: dict[str, Any] = field(default_factory=dict)  # for the manifest; no part of the fingerprint

    @property
    def stage(self) -> str:
        return KINDS[self.kind].stage

    @property
    def name(self) -> str:
        return readable_name(self.folder)

    @property
    def product(self) -> Path:
        return self.folder / KINDS[self.kind].product

    @property
    def upstream(self) -> list["Step"]:
        return [value for value in _flat(self.inputs) if isinstance(value, Step)]

    def build(self, workspace: Workspace) -> None:
        function = KINDS[self.kind].function

        def fill(destination: Path) -> Any:
            inputs = [_resolve(value, workspace) for value in self.inputs]
            return pkgutil.resolve_name(function)(*inputs, destination, *self.settings)

        origin = {
            "stage": self.stage,
            "function": function,
            "made_from": self.made_from,
            "recipe": self.recipe,
        }
        with rare_collections():
            write_artifact(self.folder, fill, origin | self.remarks)


class StepMaker:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.digests = FileDigests(workspace.cache / "files.json")
        self._methods: dict[str, tuple[list[Any], dict[str, Any]]] = {}

    def __call__(self, kind: str, *inputs: Any) -> Step:
        if kind not in self._methods:
            self._methods[kind] = self._method(kind, inputs)
        settings, method = self._methods[kind]
        values = list(_flat(inputs))
        upstream = [value for value in values if isinstance(value, Step)]
        made_from = method | {
            "rows": [value.digest for value in values if isinstance(value, Shard)],
            "upstream": [step.folder.name for step in upstream],
            "notes": [value for value in values if isinstance(value, str)],
        }
        recipe = digest_of([method, sorted({step.recipe for step in upstream})])
        index = inputs[0].index if isinstance(inputs[0], Shard | Step) else None
        name = kind if index is None else f"{kind}-{index:04}"
        folder = self.workspace.artifacts / KINDS[kind].stage / f"{name}-{digest_of(made_from)}"
        return Step(kind, index, inputs, settings, made_from, recipe, folder)

    def _method(self, kind: str, inputs: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        """What all shards of a kind share: the settings, and the fingerprint's part that is not data."""
        _, function, groups, models, _ = KINDS[kind]
        settings: list[Any] = [self.workspace.settings(group) for group in groups]
        files = [file for pattern in models for file in sorted(MODELS.glob(pattern))]
        files += [value for value in inputs if isinstance(value, Path)]
        return settings, {
            "code": digest_of([function, code_digest(function.partition(":")[0])]),
            "settings": {name: value for group in settings for name, value in self._describe(group)},
            "files": [[file.name, self._content(file)] for file in files],
        }

    def _describe(self, group: Any) -> Iterator[tuple[str, Any]]:
        for name, value in dataclasses.asdict(group).items():
            if isinstance(value, Path):
                value = self._content(value)
            elif isinstance(value, dict):  # the order of rules matters
                value = [list(pair) for pair in value.items()]
            yield f"[{group.SECTION}] {name}", list(value) if isinstance(value, tuple) else value

    def _content(self, path: Path) -> str:
        files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
        return digest_of([self.digests(file) for file in files])


def _flat(values: Sequence[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list) else [value]


def _resolve(value: Any, workspace: Workspace) -> Any:
    if isinstance(value, list):
        return [_resolve(item, workspace) for item in value]
    if isinstance(value, Shard):
        return value.read(workspace)
    return value.product if isinstance(value, Step) else value
