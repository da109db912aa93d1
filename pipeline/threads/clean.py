"""The clean stage: repairs each thread, and keeps of each post what its author wrote."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pipeline.text.rules import COMMON_RULES, Cleaner
from pipeline.text.settings import CleanSettings
from pipeline.threads.markup import guess_markup, read_body
from pipeline.threads.records import CleanThread, Post, write_clean
from pipeline.threads.repair import repair
from schemas.merging import is_removal_notice
from schemas.records import GONE, Comment, Discussion

_NAMELESS = frozenset({"", "[deleted]", "[removed]", "anonymous", "anonymous coward", "guest"})
_SIGNATURE_MARKS = ("--", "—", "-- ")
_LONGEST_SIGNATURE = 4  # lines
_SHORTEST_QUOTE = 30  # characters; a shorter line may well match the parent by chance
_QUOTED = re.compile(rf'"([^"]{{{_SHORTEST_QUOTE},2000}})"')
_QUOTABLE = 20_000  # characters of a parent that are searched, which keeps a wide thread linear


def clean_threads(
    discussions: Iterable[Discussion], destination: Path, settings: CleanSettings
) -> dict[str, int]:
    counts: Counter[str] = Counter()
    write_clean(destination, clean_discussions(discussions, settings, counts))
    return {"threads": 0, "comments": 0} | dict(sorted((+counts).items()))


def clean_discussions(
    discussions: Iterable[Discussion], settings: CleanSettings, counts: Counter[str] | None = None
) -> Iterator[CleanThread]:
    counts = Counter() if counts is None else counts
    cleaner = Cleaner(COMMON_RULES, settings)
    for_readers = Cleaner(COMMON_RULES, replace(settings, skip=(*settings.skip, "urls")))
    for discussion in discussions:
        thread = _clean_thread(discussion, cleaner, for_readers, counts)
        counts.update(threads=1, comments=len(thread.posts) - 1)
        yield thread
    counts.update(cleaner.counts)


def _clean_thread(
    discussion: Discussion, cleaner: Cleaner, for_readers: Cleaner, counts: Counter[str]
) -> CleanThread:
    placed = repair(discussion, counts)
    usual_markup = guess_markup(comment.text or "" for comment, _, _ in placed if not comment.markup)
    posts: list[Post] = []
    for comment, parent, created in placed:
        if comment.moderation == GONE:
            counts["deleted_posts"] += 1
            posts.append(Post(comment.id, parent, created=created, moderation=GONE, deleted=True))
            continue
        text, markup = comment.text or "", comment.markup or usual_markup
        body, above = read_body(text, markup), posts[parent].text if parent >= 0 else ""
        whole = _lines(body.text, cleaner)
        deleted = len(whole) == 1 and is_removal_notice(whole[0])
        if deleted:
            counts["deleted_posts"] += 1
            whole = []
        unsigned = _without_signature(whole, counts) if len(whole) > 1 else whole
        lines = _without_copies(unsigned, above)
        body.quoted += sum(map(len, unsigned)) - sum(map(len, lines))
        shown = None
        if body.code or len(unsigned) < len(whole) or "://" in body.text or "www." in body.text:
            full = read_body(text, markup, keep_code=True).text if body.code else body.text
            shown = "\n".join(_without_copies(_lines(full, for_readers), above))
        posts.append(
            Post(
                comment.id,
                parent,
                None if (comment.author or "").lower() in _NAMELESS else comment.author,
                created,
                "\n".join(lines),
                comment.url,
                comment.score if comment.score is not None and math.isfinite(comment.score) else None,
                comment.moderation,
                deleted,
                body.quoted,
                body.code,
                body.links,
                body.images,
                shown,
            )
        )
    _drop_repeated_endings(posts, counts)
    about, opening = discussion.thread, placed[0].comment
    if opening.moderation == GONE:
        about, opening = about._replace(title=None, url=None), Comment(about.id, opening.id)
    return CleanThread(
        discussion.site,
        about.id,
        posts,
        about.title or opening.title,
        about.url or opening.url,
        about.section,
        about.rating_system,
        about.complete,
    )


def _lines(text: str, cleaner: Cleaner) -> list[str]:
    return [" ".join(words) for line in cleaner.clean(text).split("\n") if (words := line.split())]


def _without_signature(lines: list[str], counts: Counter[str]) -> list[str]:
    for place in range(max(1, len(lines) - _LONGEST_SIGNATURE - 1), len(lines)):
        line = lines[place]
        marked = line in _SIGNATURE_MARKS and sum(map(len, lines[place:])) < 300
        if marked or (line.startswith("Sent from my ") and len(line) < 80):
            counts["signatures"] += 1
            return lines[:place]
    return lines


def _without_copies(lines: list[str], parent_text: str) -> list[str]:
    """Drops what is pasted from the parent: whole lines, and passages in quotation marks."""

    def is_copy(words: str) -> bool:
        return len(words) >= _SHORTEST_QUOTE and parent_text.find(words.strip("\"'. "), 0, _QUOTABLE) >= 0

    def unquoted(line: str) -> str:
        return _QUOTED.sub(lambda passage: "" if is_copy(passage[1]) else passage[0], line).strip()

    own = (unquoted(line) if '"' in line else line for line in lines if not is_copy(line))
    return list(filter(None, own))


def _drop_repeated_endings(posts: list[Post], counts: Counter[str]) -> None:
    """A last line that an author puts under different posts is a signature, marked or not."""
    endings: dict[tuple[str, str], list[Post]] = {}
    for post in posts:
        if post.author and "\n" in post.text:
            endings.setdefault((post.author, post.text.rpartition("\n")[2]), []).append(post)
    for signed in endings.values():
        if len(signed) > 1 and len({post.text for post in signed}) > 1:
            counts["signatures"] += len(signed)
            for post in signed:
                post.shown = post.shown or post.text
                post.text = post.text.rpartition("\n")[0]
