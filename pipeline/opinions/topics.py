"""The term and topic of each opinion, by the vocabulary."""

from typing import NamedTuple

import numpy as np

from pipeline.opinions.model import Found
from pipeline.opinions.passage import Passage
from pipeline.opinions.phrases import Matches

UNLISTED = -2  # a term that is known only by the aspect's own words
_REACH = 8  # tokens within which a named term stands in for an aspect with no topic


class Subjects(NamedTuple):
    """Places in `Vocabulary.terms`, or -1."""

    term: np.ndarray  # what the opinion is about
    topical: np.ndarray  # the term whose topic it takes


def find_subjects(passage: Passage, found: Found) -> Subjects:
    specific = np.array([not term.general for term in passage.vocabulary.terms])
    names = Matches(*(column[specific[passage.names.terms]] for column in passage.names))
    aspect, (starts, ends, _) = found.aspects[:2], found.opinions
    clause_start = np.maximum(passage.first[starts], starts - passage.since_clause[starts])
    clause_end = np.minimum(passage.last[starts], ends - 1 + passage.until_clause[ends - 1])
    any_name, named = _last_within(passage.names, *aspect), _last_within(names, *aspect)
    unsaid = aspect[0] == aspect[1]

    override = _last_within(passage.overrides, starts, ends)
    implied = _first_known(
        _last_within(names, starts, ends),
        override,
        _last_within(passage.cues, starts, ends),
        _last_within(passage.overrides, *aspect),
        _last_within(passage.cues, *aspect),
        np.where(unsaid, _last_within(names, np.maximum(clause_start, starts - _REACH), starts), -1),
        np.where(unsaid, _last_within(names, ends, np.minimum(clause_end, ends + 3)), -1),
    )
    # A common noun that the vocabulary lacks is a term of its own; a name or a verb ("it feels") is not.
    tags, tag_ids = passage.attributes["tag"]
    common = np.array([tag in ("NN", "NNS") for tag in tags], bool)[tag_ids[aspect[1] - 1]]
    unlisted = ~unsaid & (any_name < 0) & common
    term = np.where(unlisted, UNLISTED, _first_known(named, implied, any_name))
    return Subjects(term, _first_known(override, named, implied))


def _last_within(matches: Matches, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The term of the last match that overlaps each stretch: English names its head last."""
    place = np.searchsorted(matches.starts, ends) - 1
    overlaps = (np.append(matches.ends, 0)[place] > starts) & (starts < ends)
    return np.where(overlaps, np.append(matches.terms, -1)[place], -1)


def _first_known(*choices: np.ndarray) -> np.ndarray:
    return np.select([choice >= 0 for choice in choices], choices, -1)
