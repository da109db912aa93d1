"""A ranking as a row for each thread, as the predict stage writes them."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from pipeline.threads.features.table import FeatureTable
from pipeline.threads.model.ranker import Ranking
from pipeline.threads.reasons import give_reasons
from pipeline.threads.records import CleanThread
from schemas.records import GONE

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNRANKED: dict[str, Any] = {"probability": None, "merit": None, "good": None, "reasons": []}
_TAKEN_DOWN = {"probability": 0.0, "merit": -10.0, "good": False, "reasons": ["taken down by its site"]}


def thread_rows(
    threads: Sequence[CleanThread], table: FeatureTable, labels: np.ndarray, ranking: Ranking
) -> Iterator[dict[str, Any]]:
    verdicts = zip(
        labels.tolist(),
        np.round(ranking.probability, 6).tolist(),
        np.round(ranking.merit.astype(np.float64), 4).tolist(),
        ranking.good.tolist(),
        give_reasons(table, ranking.shares),
        [None] * len(table) if ranking.classes is None else ranking.classes.tolist(),
        strict=True,
    )
    for thread, info in zip(threads, table.threads, strict=True):
        comments = []
        for post, (label, probability, merit, good, reasons, kind) in zip(
            thread.posts, verdicts, strict=False
        ):
            comment = {
                "id": post.id,
                "parent_id": None if post.parent < 0 else thread.posts[post.parent].id,
                "author": post.author,
                "created": None
                if post.created is None
                else (_EPOCH + timedelta(0, post.created)).isoformat(),
                "text": post.shown or post.text,
                "url": post.url,
                "score": post.score,
                "label": None if label < 0 else label == 1,
                "probability": probability,
                "merit": merit,
                "good": good,
                "reasons": reasons,
            }
            if post.parent < 0:
                comment |= _UNRANKED
            elif post.moderation == GONE:
                comment |= _TAKEN_DOWN
            elif kind:
                comment["class"] = kind
            comments.append(comment)
        yield {
            "site": thread.site,
            "thread_id": thread.id,
            "title": thread.title,
            "url": thread.url,
            "complete": thread.complete,
            "held_out": info.held_out,
            "comments": comments,
        }
