from itertools import product

import numpy as np
import pytest

from pipeline.text.tokens import tokenise
from pipeline.text.word_statistics import build_lexicon


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_words_used_alike_are_near_and_names_are_known_by_their_capitals():
    nouns, adjectives, names = ["seat", "door", "tyre"], ["quiet", "soft", "firm"], ["Ann", "Bob"]
    texts = [f"The {n} is very {a} says {name} softly." for n, a, name in product(nouns, adjectives, names)]
    lexicon = build_lexicon([tokenise(texts), tokenise(["Once."])], dimensions=8)

    seat, door, soft, ann, once = lexicon.rows(["Seat", "door", "soft", "ANN", "once"])
    vectors = lexicon.vectors.astype(float)
    assert np.linalg.norm(vectors[seat] - vectors[door]) < np.linalg.norm(vectors[seat] - vectors[soft]) / 4
    assert lexicon.capitals[[seat, ann]].tolist() == [0, 4]
    assert lexicon.relatives[[seat, soft]].tolist() == [0, 0b1000]
    assert once == -1
