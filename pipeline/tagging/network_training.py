"""Trains the tagger's network: softmax loss with dropout; AdaGrad for the embeddings, Adam for the rest."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pipeline.tagging.features import Description
from pipeline.tagging.network import (
    OFFSETS,
    PLACES,
    TEMPLATES,
    Network,
    on_grid,
    place_rows,
    type_attributes,
    type_vectors,
)
from pipeline.text.lexicon import Lexicon
from pipeline.text.tokens import bounds_of, ranges
from pipeline.text.windows import FeatureIndex

WORD_SIZE, HIDDEN_SIZE = 64, 160  # both are summed in whole vectors of eight
_BATCH_TOKENS = 800
_LEAST_STEPS = 100
_DROPOUT = 0.25
_FEATURE_DROPOUT = 0.2  # and more for rare features, so that it learns to tag words it has not seen
_RATE, _EMBEDDING_RATE, _DECAY = 0.005, 0.1, 0.05
_SMALL_ERROR = 0.1
_SHARE = 0.7  # of the network's log-odds in the sum with the CRF's own scores

Weights = dict[str, np.ndarray]


class Batch(NamedTuple):
    """Whole sentences, a row for each token."""

    features: sparse.csr_array  # by the rows of the embeddings that are passed with it
    vectors: np.ndarray
    places: np.ndarray  # ones and zeros
    slots: np.ndarray  # each token's position once the sentences are set apart by empty ones
    gold: np.ndarray  # -1 where there is no tag
    word_mask: np.ndarray
    hidden_mask: np.ndarray
    luck: np.ndarray  # drawn evenly from 0 to 1


def gradients(weights: Weights, batch: Batch, small_error: float = _SMALL_ERROR) -> Weights:
    """Of the negative log-likelihood, summed over the batch.

    Most tokens are soon nearly right. One whose error is below `small_error` is passed back only now and
    then, and scaled up to make good for that.
    """
    reach = max(OFFSETS)
    words = batch.features @ weights["embeddings"] + batch.vectors @ weights["projection"]
    spaced = np.zeros((batch.slots[-1] + reach + 1, words.shape[1]), words.dtype)
    spaced[batch.slots] = words * batch.word_mask
    inputs = spaced[batch.slots[:, None] + OFFSETS].reshape(len(words), -1)
    hidden = inputs @ weights["window"] + batch.places @ weights["places"]
    np.maximum(hidden, 0, out=hidden)
    hidden *= batch.hidden_mask
    scores = weights["output"].T @ hidden.T + weights["bias"][:, None]  # by tag first, which reduces faster
    chances = np.exp(scores - scores.max(axis=0))
    chances /= chances.sum(axis=0)

    errors = (1 - chances[batch.gold, np.arange(len(words))]) * (batch.gold >= 0)
    kept = np.flatnonzero(errors > batch.luck * small_error)
    to_scores = chances.T[kept]
    to_scores[np.arange(len(kept)), batch.gold[kept]] -= 1
    to_scores *= np.maximum(small_error / errors[kept], 1)[:, None]
    hidden = hidden[kept]
    to_hidden = to_scores @ weights["output"].T * (hidden > 0) * batch.hidden_mask[kept]
    to_inputs = (to_hidden @ weights["window"].T).reshape(len(kept), len(OFFSETS), words.shape[1])
    to_spaced = np.zeros_like(spaced)
    for column, offset in enumerate(OFFSETS):
        to_spaced[batch.slots[kept] + offset] += to_inputs[:, column]
    to_words = to_spaced[batch.slots] * batch.word_mask
    return {
        "embeddings": batch.features.T @ to_words,
        "projection": batch.vectors.T @ to_words,
        "window": inputs[kept].T @ to_hidden,
        "places": batch.places[kept].T @ to_hidden,
        "output": hidden.T @ to_scores,
        "bias": to_scores.sum(axis=0),
    }


class _Batches:
    """Draws the training sentences in a fresh order each epoch, with dropout."""

    def __init__(self, description: Description, lexicon: Lexicon, gold: np.ndarray) -> None:
        self.tokens, self.gold = description.tokens, gold
        self.random = np.random.RandomState(0)
        self.index = FeatureIndex.fit(TEMPLATES, description.attributes, self.tokens.sentence_bounds, 3)
        self.features = self.index.matrix(*type_attributes(description))
        self.vectors = type_vectors(description, lexicon)
        self.places = place_rows(description).T
        counts = self.features.T @ np.bincount(self.tokens.ids, minlength=len(self.vectors))
        self.dropped = _FEATURE_DROPOUT + (1 - _FEATURE_DROPOUT) * 1.5 / (1.5 + counts)
        self.noise = ((self.random.rand(2**20) > _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)

    def plan(self, epochs: int) -> list[np.ndarray]:
        """The sentences of each step."""
        sentences = len(self.tokens.sizes)
        steps = min(sentences, -(-len(self.gold) // _BATCH_TOKENS))
        orders = [self.random.permutation(sentences) for _ in range(max(epochs, _LEAST_STEPS // steps))]
        return [batch for order in orders for batch in np.array_split(order, steps)]

    def draw(self, sentences: np.ndarray) -> tuple[Batch, np.ndarray]:
        """A batch, and the embeddings that it uses."""
        starts = self.tokens.sentence_bounds[sentences]
        sizes = self.tokens.sentence_bounds[sentences + 1] - starts
        rows = ranges(starts, sizes)
        size, types = len(rows), self.tokens.ids[rows]
        firsts = self.features.indptr[types]
        counts = self.features.indptr[types + 1] - firsts
        features = self.features.indices[ranges(firsts, counts)]
        kept = (self.random.rand(len(features)) > self.dropped[features]) / (1 - _FEATURE_DROPOUT)
        present = np.zeros(len(self.dropped), bool)
        present[features] = True
        used, columns = np.flatnonzero(present), np.empty(len(present), np.int64)
        columns[used] = np.arange(len(used))
        places = np.zeros((size, PLACES[-1]), np.float32)
        np.put_along_axis(places, self.places[rows], 1, axis=1)
        return Batch(
            sparse.csr_array(
                (kept.astype(np.float32), columns[features], bounds_of(counts)), (size, len(used))
            ),
            self.vectors[types] * (self.random.rand(size, 1) > 0.1),
            places,
            np.arange(size) + max(OFFSETS) * np.repeat(np.arange(1, len(sizes) + 1), sizes),
            self.gold[rows],
            self._mask(size, WORD_SIZE),
            self._mask(size, HIDDEN_SIZE),
            self.random.rand(size),
        ), used

    def _mask(self, rows: int, columns: int) -> np.ndarray:
        """A stretch of ready-made noise: drawing it afresh would cost as much as the step."""
        if 2 * rows * columns > len(self.noise):
            self.noise = np.resize(self.noise, 2 * rows * columns)
        start = self.random.randint(len(self.noise) - rows * columns)
        return self.noise[start : start + rows * columns].reshape(rows, columns)


def fit_network(
    description: Description,
    lexicon: Lexicon,
    gold: np.ndarray,
    epochs: int,
    advance: Callable[[float], None],
) -> Network:
    """`gold` numbers the tags from 0. `advance` is told each share of the work as it is done."""
    batches, counts = _Batches(description, lexicon, gold), np.bincount(gold[gold >= 0])

    def noise(rows: int, columns: int, size: float) -> np.ndarray:
        return (batches.random.randn(rows, columns) * size).astype(np.float32)

    embeddings, squares = (
        noise(len(batches.index), WORD_SIZE, 0.05),
        np.full(len(batches.index), 0.01, np.float32),
    )
    weights = {
        "projection": noise(lexicon.vectors.shape[1], WORD_SIZE, 0.12),
        "window": noise(len(OFFSETS) * WORD_SIZE, HIDDEN_SIZE, 0.055),
        "places": noise(PLACES[-1], HIDDEN_SIZE, 0.05),
        "output": noise(HIDDEN_SIZE, len(counts), 0.025),
        "bias": np.zeros(len(counts), np.float32),
    }
    moments = {name: (np.zeros_like(values), np.zeros_like(values)) for name, values in weights.items()}
    plan = batches.plan(epochs)
    for step, sentences in enumerate(plan, start=1):
        batch, used = batches.draw(sentences)
        rows = embeddings[used]
        slopes = gradients(weights | {"embeddings": rows}, batch)
        pace = min(step / 50, 1.01 - step / len(plan))
        for name, (mean, square) in moments.items():
            mean += 0.1 * (slopes[name] - mean)
            square += max(0.01, 1 / step) * (slopes[name] ** 2 - square)
            weights[name] -= _RATE * pace * (mean / (np.sqrt(square) + 1e-6) + _DECAY * weights[name])
        squares[used] += np.einsum("ij,ij->i", slopes["embeddings"], slopes["embeddings"]) / WORD_SIZE
        rates = _EMBEDDING_RATE * min(1, 2 * pace) / np.sqrt(squares[used])
        embeddings[used] = rows - rates[:, None] * slopes["embeddings"]
        advance(1 / len(plan))

    # Both models know how common each tag is; counted twice in full, that would starve the rare ones.
    weights["bias"] -= 0.5 * np.log(counts + 50)
    weights["bias"] *= _SHARE
    weights["output"] *= _SHARE
    weights["embeddings"] = embeddings
    return Network(batches.index, {name: on_grid(values) for name, values in weights.items()})
