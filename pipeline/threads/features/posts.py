"""The posts of many threads as columns: what a feature group reads. It holds no votes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pipeline.text.tokens import bounds_of, intern, tokenise
from pipeline.threads.arrays import ranks_within, sum_nearby, sum_rows
from pipeline.threads.features import kernels
from pipeline.threads.records import CleanThread
from pipeline.threads.settings import FeatureSettings


class Terms(NamedTuple):
    """Post-by-term counts as CSR. A term is a word within one thread."""

    bounds: np.ndarray
    ids: np.ndarray
    counts: np.ndarray
    first_post: np.ndarray  # by term, like the next two
    last_post: np.ndarray
    frequency: np.ndarray  # the number of posts that hold it


class Posts:
    """Every array has a value for each post, opening posts included."""

    def __init__(self, threads: Sequence[CleanThread], settings: FeatureSettings) -> None:
        self.settings = settings
        self._posts = [post for thread in threads for post in thread.posts]
        self.sizes = np.array([len(thread.posts) for thread in threads], np.int64)
        self.bounds = bounds_of(self.sizes)
        self.thread = np.repeat(np.arange(len(threads)), self.sizes)
        self.opening = self.bounds[self.thread]
        self.index = np.arange(len(self._posts))
        self.rank = self.index - self.opening

        local = self.column("parent").astype(np.int64)
        sequential = {site.lower() for site in settings.sequential_sites}
        follows = np.array([thread.site.lower() in sequential for thread in threads], bool)[self.thread]
        self.local_parent = np.where(follows & (local == 0), self.rank - 1, local)
        self.parent = np.where(local < 0, -1, self.local_parent + self.opening)
        self.is_comment = local >= 0
        self.depth = self.sum_path(self.is_comment)
        # The top-level comment that each stands under.
        self.branch = np.where(self.is_comment, self.sum_path(self.index * (self.depth == 1)), self.index)

        # An author has one number within a thread; an unnamed post stands alone.
        self.names, self.name_ids = intern([post.author or "" for post in self._posts])
        self.is_named = np.array(list(map(bool, self.names)))[self.name_ids]
        speakers = np.where(self.is_named, self.name_ids + self.thread * len(self.names), -1 - self.index)
        self.author = np.unique(speakers, return_inverse=True)[1]

        texts = [post.text for post in self._posts]
        for thread, start in zip(threads, self.bounds.tolist(), strict=False):
            texts[start] = f"{thread.title or ''}\n{texts[start]}"
        self.texts = texts
        self.tokens = tokenise(texts)
        self.vocabulary, lower_ids = intern(map(str.lower, self.tokens.types))
        self.words = lower_ids.take(self.tokens.ids)
        self.word_bounds = np.asarray(self.tokens.token_bounds, np.int64)

    def __len__(self) -> int:
        return len(self._posts)

    def column(self, name: str) -> np.ndarray:
        """A numeric field of `Post`, with NaN for None."""
        assert name != "score", "a feature must not read votes"
        return np.array(list(map(attrgetter(name), self._posts)), np.float64)

    @cached_property
    def age(self) -> np.ndarray:
        """Seconds since the thread's first dated post; NaN where the post has no date."""
        created = self.column("created")
        return created - np.fmin.reduceat(created, self.bounds[:-1])[self.thread]

    @cached_property
    def terms(self) -> Terms:
        size = len(self.words)
        bounds, ids, counts = np.zeros(len(self) + 1, np.int64), np.empty(size, np.uint32), np.empty(size)
        first, last = np.empty(size, np.int32), np.empty(size, np.int32)
        wordlike = np.array([is_word(token) for token in self.vocabulary], bool)
        n_terms = kernels.count_terms(
            self.words, self.word_bounds, self.bounds, wordlike, bounds, ids, counts, first, last
        )
        ids, counts = ids[: bounds[-1]], counts[: bounds[-1]]
        return Terms(
            bounds, ids, counts, first[:n_terms], last[:n_terms], np.bincount(ids, minlength=n_terms)
        )

    @cached_property
    def n_words(self) -> np.ndarray:
        return sum_rows(self.terms.counts, self.terms.bounds)

    @cached_property
    def n_replies(self) -> np.ndarray:
        return self.sum_replies(np.ones(len(self)))

    @cached_property
    def n_descendants(self) -> np.ndarray:
        return self.sum_subtree(np.ones(len(self))) - 1

    @cached_property
    def sibling_rank(self) -> np.ndarray:
        return np.where(self.is_comment, ranks_within(self.parent), 0)

    @cached_property
    def size_rank(self) -> np.ndarray:
        """Among its siblings, by the number of comments below each."""
        return np.where(self.is_comment, ranks_within(self.parent, -self.n_descendants), 0)

    @cached_property
    def by_opener(self) -> np.ndarray:
        return self.author == self.author[self.opening]

    @cached_property
    def is_newcomer(self) -> np.ndarray:
        """Marks each author's first post in the thread."""
        return ranks_within(self.author) == 0

    def count_tokens(self, test: Callable[[str], float]) -> np.ndarray:
        """The sum of `test` over each post's tokens, as written. It is called once for each distinct one."""
        values = np.array(list(map(test, self.tokens.types)), np.float32)
        return sum_rows(values.take(self.tokens.ids), self.word_bounds)

    def count_words(self, *words: str) -> np.ndarray:
        wanted = np.zeros(len(self.vocabulary), bool)
        wanted[[self._word_ids[word] for word in words if word in self._word_ids]] = True
        return np.diff(np.searchsorted(np.flatnonzero(wanted.take(self.words)), self.word_bounds))

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}

    def of_parent(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.is_comment, values[self.parent], np.nan)

    def of_next(self, values: np.ndarray) -> np.ndarray:
        """The value of the thread's next post in time."""
        return np.where(np.roll(self.is_comment, -1), np.roll(values, -1), np.nan)

    def sum_replies(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.parent + 1, values, len(self) + 1)[1:]

    def mean_replies(self, values: np.ndarray) -> np.ndarray:
        """0 where there is no reply."""
        return self.sum_replies(values) / np.maximum(self.n_replies, 1)

    def max_replies(self, values: np.ndarray) -> np.ndarray:
        """NaN where there is no reply."""
        largest = np.full(len(self) + 1, np.nan)
        np.fmax.at(largest, self.parent + 1, values.astype(np.float64))
        return largest[1:]

    def sum_subtree(self, values: np.ndarray) -> np.ndarray:
        totals = values.astype(np.float64)
        kernels.gather_upward(self.parent, totals, False)
        return totals

    def max_subtree(self, values: np.ndarray) -> np.ndarray:
        largest = values.astype(np.float64)
        kernels.gather_upward(self.parent, largest, True)
        return largest

    def sum_path(self, values: np.ndarray) -> np.ndarray:
        """Of whole numbers, over each post and all posts above it."""
        return kernels.sum_downward(self.parent, values.astype(np.int64))

    def sum_thread(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.thread, values)[self.thread]

    def mean_thread(self, values: np.ndarray) -> np.ndarray:
        """The mean over the thread's comments."""
        return self.sum_thread(values * self.is_comment) / np.maximum(self.sizes[self.thread] - 1, 1)

    def against_neighbours(self, counts: np.ndarray) -> np.ndarray:
        """The log of a count, less its mean over the four siblings before and the four after. NaN if none."""
        logs = np.round(64 * np.log1p(counts)).astype(np.int64)  # whole numbers add up exactly
        others = sum_nearby(self.parent, np.ones_like(logs), 4, 4) * self.is_comment
        return (logs - sum_nearby(self.parent, logs, 4, 4) / np.where(others, others, np.nan)) / 64

    def cosine_to(self, others: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The cosine of each post to the post that `others` names, with a value for each cell of `terms`."""
        order = np.argsort(others, kind="stable")
        return kernels.cosines(
            self.terms.bounds, self.terms.ids, values, others, order, len(self.terms.frequency)
        )


def is_word(token: str) -> bool:
    """Punctuation is not, and neither is the second half of a contraction."""
    return token[:1].isalnum() and token != "n't"
