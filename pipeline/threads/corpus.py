"""The threads that training, evaluation and the study work on, and altered copies of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from crawlers.files.options import ReadOptions
from pipeline.terminal import progress, track
from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_discussions
from pipeline.threads.features.computing import compute_features, in_batches
from pipeline.threads.features.table import FeatureTable, concatenate
from pipeline.threads.records import CleanThread
from pipeline.threads.settings import FeatureSettings
from pipeline.threads.sources import read_source
from pipeline.threads.split import is_held_out, thread_key, within_cap
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError
from schemas.records import Discussion

_YOUNG_MINUTES = (20, 60, 60, 180)


def read_corpus(
    sources: Sequence[str],
    options: ReadOptions,
    workspace: Workspace,
    held_out: bool | None = None,
    max_comments: int | None = None,
) -> list[CleanThread]:
    """From the sources, or else from the database. `held_out` picks test or training threads; None, both."""
    everything = _read_all(sources, options, workspace)
    wanted = [one for one in everything if held_out in (None, is_held_out(one.thread.id))]
    if not wanted:
        raise ChaintreeError(
            f"None of these is a {'test' if held_out else 'training'} thread: one id in five is held out for "
            "tests. Add --all-threads, or give more threads."
        )
    if max_comments:
        kept = within_cap([(one.thread.id, len(one.comments) - 1) for one in wanted], max_comments)
        wanted = [one for one, keep in zip(wanted, kept, strict=True) if keep]
    return list(clean_discussions(track(wanted, "Cleaning"), workspace.settings(CleanSettings)))


def _read_all(sources: Sequence[str], options: ReadOptions, workspace: Workspace) -> Iterator[Discussion]:
    for source in sources:
        yield from read_source(source, options, workspace)
    if sources:
        return
    if not workspace.database_file or workspace.database_file.exists():
        with workspace.store() as store:
            if store.totals()["threads"]:
                yield from store.discussions()
                return
    raise ChaintreeError("The database holds no threads. Name a file, or add one with `chaintree import`.")


def tabulate(threads: Sequence[CleanThread], settings: FeatureSettings) -> FeatureTable:
    tables = []
    with progress("Computing features", len(threads)) as advance:
        for batch in in_batches(threads):
            tables.append(compute_features(batch, settings))
            advance(len(batch))
    return concatenate(tables or [compute_features([], settings)])


def cut_young(threads: Iterable[CleanThread], minutes: float) -> Iterator[CleanThread]:
    """Each dated thread as it stood so long after its start, but with its comments' final votes."""
    for thread in threads:
        if (start := thread.posts[0].created) is not None:
            late = (
                place
                for place, post in enumerate(thread.posts)
                if (post.created or start) > start + 60 * minutes
            )
            if len(posts := thread.posts[: next(late, None)]) > 1:
                yield replace(thread, posts=posts)


def altered_copies(threads: Iterable[CleanThread]) -> Iterator[CleanThread]:
    """Young, undated and anonymous copies, from which a ranker learns to do without what they lack."""
    for thread in threads:
        draw = thread_key(thread.id) // 100
        yield from cut_young([thread], _YOUNG_MINUTES[draw % len(_YOUNG_MINUTES)])
        blanks = {0: ("created",), 1: ("created",), 2: ("created", "author"), 3: ("author",)}.get(
            draw // 4 % 20
        )
        if blanks:
            yield replace(thread, posts=[replace(post, **dict.fromkeys(blanks)) for post in thread.posts])  # type: ignore[arg-type]
