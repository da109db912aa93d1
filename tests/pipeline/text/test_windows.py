from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute, FeatureIndex, parse_template

TEMPLATES = ["word[0]", "word[-2]", "tail[1]", "word[0] tail[0]", "word[-1] tail[1]"]
SENTENCES = st.lists(
    st.lists(st.sampled_from(["a", "b", "ab", "bb", "abc"]), min_size=1, max_size=5), min_size=1
)
DESCRIBE = {"word": lambda word: word, "tail": lambda word: word[1:] or None}


def columns(sentences):
    tokens = Tokens.from_sentences(sentences)
    attributes = {name: Attribute(list(map(of, tokens.types)), tokens.ids) for name, of in DESCRIBE.items()}
    return attributes, tokens.sentence_bounds


def features_by_hand(sentences):
    for words in sentences:
        for place in range(len(words)):
            found = set()
            for template in TEMPLATES:
                values = [
                    "<start>"
                    if place + o < 0
                    else "<end>"
                    if place + o >= len(words)
                    else DESCRIBE[name](words[place + o])
                    for name, o in parse_template(template)
                ]
                if None not in values:
                    found.add(f"{template}={' '.join(values)}")
            yield found


def features_of(index, sentences):
    names = index.names()
    return [
        {names[column] for column in np.flatnonzero(row)}
        for row in index.matrix(*columns(sentences)).toarray()
    ]


@given(SENTENCES, SENTENCES, st.integers(1, 2))
def test_features_match_those_worked_out_token_by_token(training, other, min_count):
    index = FeatureIndex.fit(TEMPLATES, *columns(training), min_count)
    counts = Counter(name for found in features_by_hand(training) for name in found)
    known = {name for name, count in counts.items() if count >= min_count}
    assert features_of(index, other) == [found & known for found in features_by_hand(other)]

    weights = np.random.default_rng(0).normal(size=(len(index), 3))
    expected = index.matrix(*columns(other)) @ weights
    assert index.scores(*columns(other), weights) == pytest.approx(expected, abs=1e-5)


@given(SENTENCES)
def test_a_selection_survives_saving(sentences):
    index = FeatureIndex.fit(TEMPLATES, *columns(sentences))
    kept = index.names()[::3]
    smaller = FeatureIndex.from_arrays(index.select(np.arange(len(index)) % 3 == 0).to_arrays())
    assert smaller.names() == kept
    assert features_of(smaller, sentences) == [found & set(kept) for found in features_by_hand(sentences)]
