"""The plain version: every labelling of a tiny forest, scored one by one in float64."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from crf import Forest, Sparse, TreeCRF
from crf.model import Model
from crf.parameters import Pairs, Structure
from crf.vocabulary import Vocabulary


@dataclass
class Case:
    """One item, with a model for it."""

    structure: Structure
    weights: np.ndarray
    parents: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray
    scores: np.ndarray

    def forest(self):
        def sparse(matrix):
            present = matrix != 0
            indptr = np.append(0, np.cumsum(present.sum(axis=1)))
            return Sparse(indptr, np.nonzero(present)[1], matrix[present], matrix.shape[1])

        features = (sparse(self.nodes[:, :-1]), self.nodes[:, -1:])
        return Forest(features, [len(self.parents)], self.parents, sparse(self.edges), scores=self.scores)

    def estimator(self):
        estimator = TreeCRF()
        estimator._model = Model(self.structure, self.weights)
        return estimator

    def labellings(self):
        return np.array(list(itertools.product(range(len(self.structure.labels)), repeat=len(self.parents))))

    def score_all(self, weights=None):
        structure, n, every = self.structure, len(self.structure.labels), self.labellings()
        states, edges, links, triples = structure.split(
            (self.weights if weights is None else weights).astype(float)
        )
        links = np.where(structure.barred, -np.inf, links)
        unary = self.nodes @ _matrix(structure.states, states, n) + self.scores
        pairwise = (self.edges @ _matrix(structure.edges, edges, n * n)).reshape(-1, n, n) + links[:n]
        totals = np.zeros(len(every))
        for v, parent in enumerate(self.parents):
            totals += unary[v, every[:, v]]
            totals += links[n, every[:, v]] if parent < 0 else pairwise[v, every[:, parent], every[:, v]]
            if v not in self.parents:
                totals += links[n + 1, every[:, v]]
            if structure.order == 2 and parent >= 0 and self.parents[parent] >= 0:
                totals += triples[every[:, self.parents[parent]], every[:, parent], every[:, v]]
        return totals

    def agreeing(self, known):
        return ((self.labellings() == known) | (known < 0)).all(axis=1)

    def probabilities(self, pinned):
        scores = np.where(self.agreeing(pinned), self.score_all(), -np.inf)
        return np.exp(scores - logsumexp(scores))

    def loss(self, weights, known, margins):
        scores = self.score_all(weights)
        scores += ((self.labellings() != known) & (known >= 0)) @ margins[known]
        return logsumexp(scores) - logsumexp(scores[self.agreeing(known)])


def _matrix(pairs, weights, n_targets):
    matrix = np.zeros((pairs.n_attributes, n_targets))
    for attribute in range(pairs.n_attributes):
        for at in range(pairs.starts[attribute], pairs.starts[attribute + 1]):
            matrix[attribute, pairs.targets[at]] = weights[at]
    return matrix


def random_case(seed, kind, spread=1.0):
    """`kind` is "plain", "edges" or "second". Label 0 is never barred, so some labelling is possible."""
    random = np.random.default_rng(seed)
    n = int(random.choice([1, 2, 3, 4, 9, 17, 70] if kind == "plain" else [2, 3, 4, 9]))
    size = int(random.integers(1, 3 if n > 17 else 4 if n > 4 else 7))
    chain = random.random() < 0.3
    parents = np.array(
        [v - 1 if chain else random.integers(-1 if v < 1 or v > 3 else 0, v) for v in range(size)]
    )
    if random.random() < 0.5:
        places = random.permutation(size)
        parents[places] = np.where(parents < 0, -1, places[parents])

    def pairs(count, n_targets):
        present = random.random((count, n_targets)) < random.choice([0.1, 0.5, 1], (count, 1))
        starts = np.append(0, np.cumsum(present.sum(axis=1)))
        return Pairs(Vocabulary(), starts, np.nonzero(present)[1].astype(np.int32))

    def features(count):
        return (random.normal(size=(size, count)) * (random.random((size, count)) < 0.7)).astype(np.float32)

    barred = random.random((n + 2, n)) < random.choice([0, 0.3])
    barred[[0, n, n + 1], 0] = False
    n_edges = 3 if kind == "edges" else 0
    structure = Structure(list(range(n)), pairs(4, n), pairs(n_edges, n * n), barred, 1 + (kind == "second"))
    weights = (spread * random.normal(size=structure.size)).astype(np.float32)
    scores = random.normal(size=(size, n)).astype(np.float32)
    return Case(structure, weights, parents, features(4), features(n_edges), scores)


def random_labels(case, seed, share_known):
    """Part of a labelling that the constraints allow."""
    random = np.random.default_rng(seed)
    labels = random.choice(case.labellings()[np.isfinite(case.score_all())])
    return np.where(random.random(len(labels)) < share_known, labels, -1)
