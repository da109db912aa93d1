from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.opinions.spans import Spans, likely_spans, without_overlap


def test_span_probabilities_match_enumeration():
    """Exact where B and M go on alike, as they do when tags have no transition weights."""
    size, tags = 5, "BMESO"
    scores = np.random.default_rng(0).random((size, len(tags)))
    marginals, spans = np.zeros_like(scores), {}
    for path in product(range(len(tags)), repeat=size):
        word = "".join(tags[tag] for tag in path)
        if all((a in "BM") == (b in "ME") for a, b in zip("O" + word, word + "O", strict=True)):
            weight = scores[range(size), path].prod()
            marginals[range(size), path] += weight
            starts = [at for at, tag in enumerate(word) if tag in "BS"]
            for span in zip(starts, [at + 1 for at, tag in enumerate(word) if tag in "ES"], strict=True):
                spans[span] = spans.get(span, 0) + weight
    total = marginals[0].sum()
    found = likely_spans(marginals[:, :4] / total, SimpleNamespace(last=np.full(size, size)), 0.0)
    assert {(s, e): p for s, e, p in zip(*found, strict=True)} == pytest.approx(
        {span: weight / total for span, weight in spans.items()}
    )


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(1, 4), st.floats(0, 1)), unique_by=lambda s: s[2]))
def test_overlaps_are_settled_as_a_greedy_loop_would(listed):
    taken, expected = set(), []
    for place, (start, size, _) in sorted(enumerate(listed), key=lambda item: -item[1][2]):
        if taken.isdisjoint(range(start, start + size)):
            taken.update(range(start, start + size))
            expected.append(place)
    starts, sizes, chances = np.array(listed).reshape(-1, 3).T
    spans = Spans(starts.astype(int), (starts + sizes).astype(int), chances)
    assert without_overlap(spans, 20).tolist() == sorted(expected)
