"""From clean threads to their table of features."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pipeline.garbage import rare_collections
from pipeline.threads.features import published, structure, style  # noqa: F401 (they register their groups)
from pipeline.threads.features.groups import GROUPS
from pipeline.threads.features.posts import Posts
from pipeline.threads.features.table import MODERATION, Feature, FeatureTable, ThreadInfo, hash_names
from pipeline.threads.records import CleanThread, Post
from pipeline.threads.settings import FeatureSettings

_POSTS_IN_BATCH = 30_000
# The BC3 corpus cuts the classes' names to ten letters.
_CLASS_NUMBERS = {name[:10]: number for number, name in enumerate(MODERATION)}


@rare_collections()
def compute_features(threads: Sequence[CleanThread], settings: FeatureSettings) -> FeatureTable:
    if not threads:
        return compute_features([CleanThread("", "", [Post("", -1)])], settings).take([False])
    posts = Posts(threads, settings)
    features, columns = [], []
    for group in GROUPS:
        if group.published or settings.groups == "all":
            for name, column in group.compute(posts).items():
                features.append(Feature(name, group.name, group.subject, group.published))
                columns.append(column)
    flat = [post for thread in threads for post in thread.posts]
    return FeatureTable(
        features,
        [ThreadInfo(one.site, one.id, len(one.posts), one.section, one.rating_system) for one in threads],
        posts.vocabulary,
        values=np.ascontiguousarray(np.array(columns, np.float32).T),
        parents=posts.local_parent.astype(np.int32),
        authors=hash_names(posts.names)[posts.name_ids],
        scores=np.array([post.score for post in flat], np.float64),
        moderation=np.array([_class_number(post.moderation) for post in flat], np.int8),
        lengths=np.diff(posts.word_bounds).astype(np.int32),
        words=posts.words,
    )


def in_batches(threads: Iterable[CleanThread]) -> Iterator[list[CleanThread]]:
    """Large enough to pay for the array operations, small enough to take little memory."""
    batch, posts = [], 0
    for thread in threads:
        batch.append(thread)
        posts += len(thread.posts)
        if posts >= _POSTS_IN_BATCH:
            yield batch
            batch, posts = [], 0
    if batch:
        yield batch


def _class_number(moderation: str | None) -> int:
    return _CLASS_NUMBERS.get(moderation.strip().lower().replace("-", "")[:10], 0) if moderation else 0
