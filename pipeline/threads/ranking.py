"""Ranks threads in memory, with no workspace of artifacts."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_discussions
from pipeline.threads.features.computing import compute_features, in_batches
from pipeline.threads.labels import make_labels
from pipeline.threads.model.ranker import SHIPPED_RANKER, Ranker
from pipeline.threads.rows import thread_rows
from pipeline.threads.settings import FeatureSettings, LabelSettings
from schemas.records import Discussion

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


def rank_discussions(
    discussions: Iterable[Discussion], model: Path | None, workspace: "Workspace"
) -> Iterator[dict[str, Any]]:
    """A row for each thread, as in ranking.jsonl. Without `model`, the shipped ranker is used."""
    ranker = Ranker.load(model or SHIPPED_RANKER)
    settings = feature_settings(ranker, workspace.settings(FeatureSettings))
    for threads in in_batches(clean_discussions(discussions, workspace.settings(CleanSettings))):
        table = compute_features(threads, settings)
        labels = make_labels(table, workspace.settings(LabelSettings))
        yield from thread_rows(threads, table, labels.good, ranker.rank(table))


def feature_settings(ranker: Ranker, settings: FeatureSettings) -> FeatureSettings:
    """Whatever the preset, a ranker gets the features it was trained on."""
    published = all(feature.published for feature in ranker.scorer.features)
    return FeatureSettings(
        "published" if published else "all", settings.lsa_dimensions, settings.sequential_sites
    )
