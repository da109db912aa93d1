"""Builds a lexicon from unlabelled text.

A word's vector is an SVD of its smoothed pointwise mutual information with its neighbours. A second round
also counts the clusters of the two words on each side, so that even rare neighbours give evidence.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from pipeline.text.lexicon import CLUSTER_COUNTS, Lexicon, normal_form
from pipeline.text.tokens import Tokens

_CONTEXT_WORDS = 3000
_CLUSTERED_WORDS = 15_000  # the centres are fitted to the commonest words
_LONGEST_WORD = 24
_LEVELS = 16  # a unit vector times this, rounded: about three bits a dimension once compressed


def build_lexicon(batches: Iterable[Tokens], min_count: int = 3, dimensions: int = 96) -> Lexicon:
    words, stream, capitals, cases = _read(batches)
    counts = np.bincount(stream, minlength=len(words))
    usable = [0 < len(word) <= _LONGEST_WORD for word in words]
    kept = np.argsort(-counts, kind="stable")
    kept = kept[(counts[kept] >= min_count) & np.array(usable)[kept]]
    # Ranks by frequency; then one for all the rare words, and one for the edge of a sentence.
    ranks = np.full(len(words), len(kept), np.int32)
    ranks[kept] = np.arange(len(kept))
    ranks[0] = len(kept) + 1
    stream = ranks[stream]
    size = len(kept) + 2
    ones = np.ones(len(stream), np.float32)
    near, far = (
        sparse.csr_array((ones[gap:], (stream[:-gap], stream[gap:])), (size, size)) for gap in (1, 2)
    )
    neighbours = [near, near.T.tocsr(), far, far.T.tocsr()]

    common = np.r_[: min(_CONTEXT_WORDS, len(kept)), size - 2, size - 1]
    contexts = [counts[:, common] for counts in neighbours[:2]]
    first_round = _cluster(_embed(contexts, dimensions)[:-2], 256)
    members = sparse.csr_array(
        (np.ones(len(kept), np.float32), (np.arange(len(kept)), first_round)), (size, 256)
    )
    vectors = _embed(contexts + [counts @ members for counts in neighbours], dimensions)[:-2]

    share = capitals[kept] / np.maximum(cases[kept], 1)
    grades = np.where(cases[kept] < 2, 5, np.digitize(share, [0.03, 0.2, 0.5, 0.85]))
    order = sorted(range(len(kept)), key=lambda rank: words[kept[rank]])
    vocabulary = [words[word] for word in kept[order]]
    known = set(vocabulary)
    return Lexicon(
        vocabulary,
        np.round(vectors[order] * _LEVELS).astype(np.int8),
        {clusters: _cluster(vectors, clusters)[order].astype(np.int16) for clusters in CLUSTER_COUNTS},
        grades[order].astype(np.int8),
        np.array([_relatives(word, known) for word in vocabulary], np.int8),
    )


def _relatives(word: str, known: set[str]) -> int:
    """Nouns and verbs take -s, verbs -ed and -ing, adjectives -ly and -est."""
    stems = {word, word.removesuffix("e"), word + word[-1], word[:-1] + "i" if word[-1] == "y" else word}
    endings = (("s", "es"), ("ed",), ("ing",), ("ly", "ally"), ("est", "ness"))
    return sum(
        any(stem + ending in known for stem in stems for ending in group) << bit
        for bit, group in enumerate(endings)
    )


def _read(batches: Iterable[Tokens]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The words; the text as their ids, with 0 between sentences; and for each word how often it has a
    capital, out of how many times that it stands where a capital means something."""
    ids: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    streams, telling, capitalised = [], [], []
    for tokens in batches:
        words = np.array([ids[normal_form(word)] for word in tokens.types], np.int32)[tokens.ids]
        streams.append(np.insert(words, tokens.sentence_bounds[:-1], 0))
        capital = np.array([word[0].isupper() for word in tokens.types])[tokens.ids]
        lower = np.array([word[0].islower() for word in tokens.types])[tokens.ids]
        firsts = tokens.sentence_bounds[:-1]
        # Only sentences that start with a capital and go on mostly in lower case.
        careful = capital[firsts] & (2 * np.add.reduceat(lower, firsts, dtype=int) > tokens.sizes)
        inside = np.repeat(careful, tokens.sizes)
        inside[firsts] = False
        telling.append(words[inside])
        capitalised.append(words[inside & capital])
    capitals, cases = (
        np.bincount(np.concatenate(part), minlength=len(ids)) for part in (capitalised, telling)
    )
    return list(ids), np.concatenate(streams), capitals, cases


def _embed(blocks: list[sparse.csr_array], dimensions: int) -> np.ndarray:
    matrix = sparse.hstack([normalize(_association(block)) for block in blocks], format="csr")
    _, _, axes = randomized_svd(matrix[:_CLUSTERED_WORDS], dimensions, n_iter=4, random_state=0)
    vectors = matrix @ axes.T
    vectors -= vectors.mean(axis=0)
    return normalize(vectors / np.sqrt(vectors.std(axis=0) + 1e-9))


def _association(counts: sparse.csr_array) -> sparse.csr_array:
    """log(1 + seen / expected), which is 0 for a pair never seen."""
    pairs = counts.tocoo()
    expected = counts.sum(axis=1)[pairs.row] * (counts.sum(axis=0) / counts.sum())[pairs.col]
    pairs.data = np.log1p(pairs.data / expected).astype(np.float32)
    return pairs.tocsr()


def _cluster(vectors: np.ndarray, clusters: int) -> np.ndarray:
    means = KMeans(min(clusters, len(vectors)), init="random", n_init=1, max_iter=25, random_state=0)
    return means.fit(vectors[:_CLUSTERED_WORDS]).predict(vectors)
