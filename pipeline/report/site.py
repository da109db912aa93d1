"""Joins the shards' parts into the report: three pages, which load the parts' files once published."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.answers.catalogue import Catalogue
from pipeline.answers.payloads import Row, write_payload
from pipeline.answers.review_index import ReviewIndex
from pipeline.answers.standouts import Standout, find_standouts
from pipeline.jsonl import read_json
from pipeline.report.overview import review_overview, thread_overview
from pipeline.report.pages import write_page
from pipeline.report.settings import ReportSettings


def write_report(
    review_parts: Sequence[Path],
    duplicates_dir: Path | None,
    review_scores_dir: Path | None,
    thread_parts: Sequence[Path],
    thread_scores_dir: Path | None,
    notes: Sequence[str],
    destination: Path,
    settings: ReportSettings,
) -> dict[str, int]:
    index = ReviewIndex(review_parts, duplicates_dir)
    standouts = find_standouts(index)
    catalogue = Catalogue(thread_parts)
    reviews = review_overview(index, standouts, settings.keywords)
    threads = thread_overview(catalogue, settings.leading_threads)
    shared = {"reviews": reviews, "threads": threads, "notice": settings.notice}

    write_page(
        destination,
        "index",
        notes=notes,
        review_scores=_scores(review_scores_dir),
        thread_scores=_scores(thread_scores_dir),
        **shared,
    )
    if reviews["total"]:
        contents = write_payload(destination, "contents", _review_contents(index, standouts, reviews))
        write_page(destination, "reviews", contents=contents, **shared)
    if threads["total"]:
        contents = write_payload(
            destination, "contents", {"parts": [part.contents for part in catalogue.parts]}
        )
        write_page(destination, "threads", contents=contents, **shared)
    return {"reviews": reviews["total"], "threads": threads["total"], "standouts": len(standouts)}


def _scores(folder: Path | None) -> Row | None:
    return read_json(folder / "scores.json") if folder else None


def _review_contents(index: ReviewIndex, standouts: list[Standout], overview: Row) -> Row:
    keyword = overview["keyword"] or {}
    return {
        "parts": [part.contents for part in index.parts],
        "duplicates": np.flatnonzero(~index.kept).tolist(),
        "search": keyword.get("search", ""),
        "companions": keyword.get("companions", []),
        "standouts": [
            (found.level, *found.car, found.subject, *found.own, *found.others) for found in standouts
        ],
    }
