"""Bare lists such as "Cons: seats, fuel economy", where the heading is the only opinion."""

from typing import NamedTuple

import numpy as np

from pipeline.opinions.passage import Passage
from pipeline.opinions.spans import Spans
from pipeline.text.strings import Strings

_PRAISE = Strings.of("pros pro positives pluses likes advantages".split())
_COMPLAINT = Strings.of("cons con negatives minuses dislikes disadvantages".split())
_MARKS = Strings.of([":", "-", "--"])
_LIST_TAGS = ("NN", "CC", "DT", ":", ",", ".", "HY", "NF", "SY", "LS")


class Listed(NamedTuple):
    """A row for each term that stands alone under a heading."""

    headings: Spans
    terms: Spans
    sides: np.ndarray  # 0 praises and 1 complains
    explained: np.ndarray  # for each token, whether it is a heading or lies in such an item


def listed_terms(passage: Passage) -> Listed | None:
    complains, (starts, ends, _) = passage.among(_COMPLAINT), passage.names
    marked = np.append(passage.among(_MARKS)[1:], False)
    is_heading = passage.among(_PRAISE) | complains
    heads = np.flatnonzero(is_heading & marked[: passage.size])
    if not len(heads):
        return None
    is_both = (heads >= 2) & is_heading[heads - 2] & ~marked[heads - 2]  # "Pros and cons:"
    which = np.maximum(np.searchsorted(heads, starts) - 1, 0)
    head = heads[which]
    first = np.maximum.reduce([head + 2, passage.first[starts], starts - passage.since_clause[starts] + 1])
    last = np.minimum(passage.last[starts], ends - 1 + passage.until_clause[ends - 1])
    tags, ids = passage.attributes["pos"]
    is_plain = np.array([tag in _LIST_TAGS for tag in tags])[ids] & ~passage.negator
    says_more = ~is_plain & (passage.names.spread(passage.size) < 0)
    said = np.append(0, np.cumsum(says_more))
    # A list may run on over lines, for as long as every item is bare.
    since = np.where(passage.sentence[head] == passage.sentence[starts], first, head + 2)
    bare = (head < starts) & ~is_both[which] & (passage.text[head] == passage.text[starts])
    bare[bare] = said[last[bare]] == said[since[bare]]
    steps = np.bincount(first[bare], minlength=passage.size + 1)
    explained = np.cumsum(steps - np.bincount(last[bare], minlength=passage.size + 1))[:-1] > 0
    explained[heads] = explained[heads[is_both] - 2] = True
    head, sure = head[bare], np.full(np.count_nonzero(bare), 0.95, np.float32)
    headings, terms = Spans(head, head + 1, sure), Spans(starts[bare], ends[bare], sure)
    return Listed(headings, terms, complains[head].astype(int), explained)
