"""Features of where a comment stands, what grew under it, and who wrote it."""

import numpy as np

from pipeline.threads.arrays import ranks_within, sum_nearby
from pipeline.threads.features.groups import Columns, feature_group
from pipeline.threads.features.posts import Posts
from pipeline.threads.features.table import WHOLE_THREAD

_HOUR = 3600


def _share(posts: Posts) -> np.ndarray:
    return posts.rank / posts.sizes[posts.thread]


def _posts_until(posts: Posts, seconds: float) -> np.ndarray:
    """How many of the thread's posts were written by this long after each post."""
    # One rising line of whole numbers for all threads; an undated post keeps the time before it.
    line = np.maximum.accumulate(posts.thread * 2.0**40 + np.nan_to_num(posts.age))
    counts = np.searchsorted(line, line + seconds, side="right") - posts.opening
    return np.where(np.isnan(posts.age), np.nan, counts)


def _later(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return sum_nearby(groups, values, 0, len(groups))


def _answers_back(posts: Posts) -> np.ndarray:
    return posts.author == posts.of_parent(posts.of_parent(posts.author))


@feature_group("place", WHOLE_THREAD)
def thread(posts: Posts) -> Columns:
    middle = posts.opening + posts.sizes[posts.thread] // 2
    return {
        "thread_size": posts.sizes[posts.thread] - 1,
        "thread_top_level": posts.n_replies[posts.opening],
        "thread_depth": posts.mean_thread(posts.depth),
        "thread_words": posts.mean_thread(np.log1p(posts.n_words)),
        "thread_authors": posts.mean_thread(posts.is_newcomer),
        "thread_newcomer_replies": posts.mean_thread(posts.is_newcomer & (posts.depth > 1)),
        "thread_by_opener": posts.mean_thread(posts.by_opener),
        "thread_median_age": posts.age[middle],
        "thread_first_quarter": posts.age[(posts.opening + middle + 1) // 2],
        "thread_first_hour": _posts_until(posts, _HOUR)[posts.opening],
        "opening_words": posts.n_words[posts.opening],
        "opening_questions": posts.count_words("?")[posts.opening],
    }


@feature_group("place", "timing")
def timing(posts: Posts) -> Columns:
    later = posts.sizes[posts.thread] - 1 - posts.rank
    arrival = (posts.depth == 1).astype(np.int64)
    arrived = np.cumsum(arrival)
    arrived -= arrived[posts.opening]
    return {
        "time_rank": posts.rank,
        "time_share": _share(posts),
        "later_comments": later,
        "later_newcomers": _later(posts.thread, posts.is_newcomer),
        "later_newcomer_replies": _later(posts.thread, posts.is_newcomer & (posts.depth > 1)),
        "age_against_median": posts.age / (posts.age[posts.opening + posts.sizes[posts.thread] // 2] + 60),
        "since_branch": posts.age - posts.age[posts.branch],
        "later_top_level": posts.n_replies[posts.opening] - arrived,
        "share_top_level_before": arrived / np.maximum(posts.n_replies[posts.opening], 1),
        "next_hour": _posts_until(posts, _HOUR) - posts.rank - 1,
        "next_six_hours": _posts_until(posts, 6 * _HOUR) - posts.rank - 1,
        "next_day": _posts_until(posts, 24 * _HOUR) - posts.rank - 1,
        "last_hour": posts.rank - np.maximum(_posts_until(posts, -_HOUR), 0),
        "gap_before": np.where(posts.is_comment, posts.age - np.roll(posts.age, 1), np.nan),
        "gap_after": posts.of_next(posts.age) - posts.age,
        "share_since_parent": _share(posts) - posts.of_parent(_share(posts)),
    }


@feature_group("place", "place")
def place(posts: Posts) -> Columns:
    siblings = posts.of_parent(posts.n_replies)
    in_branch = ranks_within(posts.branch)
    latest_below = posts.max_subtree(_share(posts))
    return {
        "depth": posts.depth,
        "siblings": siblings - 1,
        "sibling_rank": posts.sibling_rank,
        "later_siblings": siblings - 1 - posts.sibling_rank,
        "parent_age": posts.of_parent(posts.age),
        "parent_sibling_rank": posts.of_parent(posts.sibling_rank),
        "parent_siblings": posts.of_parent(siblings),
        "parent_descendants": posts.of_parent(posts.n_descendants),
        "parent_latest_below": posts.of_parent(latest_below) - _share(posts),
        "parent_words": posts.of_parent(posts.n_words),
        "path_rank": posts.sum_path(posts.sibling_rank * (posts.depth > 1)),
        "path_exchanges": posts.sum_path(_answers_back(posts)),
        "branch_time_share": _share(posts)[posts.branch],
        "branch_rank": posts.sibling_rank[posts.branch],
        "branch_replies": posts.n_replies[posts.branch],
        "branch_share": (posts.n_descendants[posts.branch] + 1) / posts.sizes[posts.thread],
        "branch_size_rank": posts.size_rank[posts.branch],
        "branch_later": posts.n_descendants[posts.branch] - in_branch,
        "branch_latest": latest_below[posts.branch] - _share(posts),
    }


@feature_group("place", "place")
def audience(posts: Posts) -> Columns:
    """Newcomers who reply nearby, and later, show how many readers came this way."""
    share, newcomers = _share(posts), posts.sum_subtree(posts.is_newcomer).astype(np.int64)
    latest = posts.max_subtree(share * posts.is_newcomer)
    in_branch = _later(posts.branch, posts.is_newcomer)
    anywhere = _later(posts.thread, posts.is_newcomer & (posts.depth > 1))
    return {
        "parent_newcomers": posts.of_parent(newcomers) - newcomers,
        "parent_last_newcomer": posts.of_parent(latest) - share,
        "later_siblings_newcomers": _later(posts.parent, newcomers) * posts.is_comment,
        "branch_last_newcomer": latest[posts.branch] - share,
        "branch_later_newcomers": in_branch,
        "branch_share_of_newcomers": (in_branch + 0.1) / (anywhere + 1),
    }


@feature_group("subtree", "replies")
def subtree(posts: Posts) -> Columns:
    """Late replies by newcomers show that a comment stayed where readers could see it."""
    share, newcomer = _share(posts), posts.is_newcomer
    below = posts.n_descendants
    rivals = np.maximum(posts.of_parent(posts.n_replies) - 1, 1)
    return {
        "descendants": below,
        "height": posts.max_subtree(posts.depth) - posts.depth,
        "descendants_rank": posts.size_rank,
        "descendants_share": (below + 1) / np.maximum(posts.of_parent(below), 1),
        "replies_against_siblings": posts.n_replies
        - (posts.of_parent(posts.sum_replies(posts.n_replies)) - posts.n_replies) / rivals,
        "busiest_sibling": posts.of_parent(posts.max_replies(posts.n_replies)) - posts.n_replies,
        "busiest_reply": posts.max_replies(posts.n_replies),
        "newcomer_replies": posts.sum_replies(newcomer),
        "newcomers_below": posts.sum_subtree(newcomer) - newcomer,
        "newcomers_against_neighbours": posts.against_neighbours(posts.sum_subtree(newcomer) - newcomer),
        "first_reply_after": -posts.max_replies(-posts.age) - posts.age,
        "last_reply_after": posts.max_replies(posts.age) - posts.age,
        "last_reply_share": posts.max_replies(share) - share,
        "last_newcomer_share": posts.max_subtree(share * newcomer) - share,
        "deleted_replies": posts.sum_replies(posts.column("deleted")),
    }


@feature_group("authors", "who answered it")
def answerers(posts: Posts) -> Columns:
    answers_back = _answers_back(posts)
    return {
        "opener_replies": posts.sum_replies(posts.by_opener),
        "parent_author_replies": posts.sum_replies(answers_back),
        "author_below": posts.sum_replies(posts.sum_replies(answers_back)),
        "next_by_opener": posts.of_next(posts.by_opener),
        "next_by_author": posts.of_next(posts.author) == posts.author,
    }


@feature_group("authors", "author")
def author(posts: Posts) -> Columns:
    written = np.bincount(posts.author)[posts.author]
    answered = np.bincount(posts.author, posts.n_replies * posts.is_comment)[posts.author] - posts.n_replies
    return {
        "by_opener": posts.by_opener,
        "named": posts.is_named,
        "author_posts": written,
        "author_earlier_posts": ranks_within(posts.author),
        "author_other_replies": answered / np.maximum(written - 1, 1),
        "answers_opener": posts.of_parent(posts.by_opener),
        "answers_self": posts.author == posts.of_parent(posts.author),
        "answers_back": _answers_back(posts),
        "parent_author_posts": posts.of_parent(written),
        "parent_named": posts.of_parent(posts.is_named),
    }
