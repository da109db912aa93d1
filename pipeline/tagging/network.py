"""A second opinion on each token's tag, from one hidden layer over a window of five words.

    word   = the embeddings of its spelling and clusters, summed, + its lexicon vector @ projection
    hidden = relu(sum over offsets o of word[t + o] @ window[o] + the rows of `places` for its sentence)
    scores = hidden @ output + bias

It errs in other places than the CRF's own features do, so the sum of the two scores beats either.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from crf import rows as vectors
from crf import simd
from crf.compiling import kernel
from pipeline.tagging.features import SENTENCE_ATTRIBUTES, Description
from pipeline.text import lookup
from pipeline.text.lexicon import Lexicon
from pipeline.text.tokens import bounds_of
from pipeline.text.windows import Attribute, FeatureIndex

OFFSETS = (-2, -1, 0, 1, 2)
TEMPLATES = [
    *(f"{name}[0]" for name in ("lower", "shape", "prefix1", "prefix3", "relatives", "cluster256")),
    *(f"suffix{size}[0]" for size in range(1, 5)),
    "case[0] capitals[0]",
]
PLACES = bounds_of([len(values) for values in SENTENCE_ATTRIBUTES.values()])

# Weights are multiples of 1/128, which makes the matrix products exact in float32: however BLAS splits
# them up, a sentence gets the same tags in any batch.
_GRID = 128
_NAMES = ("embeddings", "projection", "window", "places", "output", "bias")
_TOKENS_A_TABLE = 2**16  # bounds the memory for the table of word types


def on_grid(values: np.ndarray) -> np.ndarray:
    """Rounds in place."""
    values *= _GRID
    np.rint(values, out=values)
    values /= _GRID
    return values


def type_attributes(description: Description) -> tuple[dict[str, Attribute], np.ndarray]:
    """The word types as the tokens of one sentence: their attributes, and its bounds."""
    size = len(description.tokens.types)
    ids = np.arange(size, dtype=np.int32)
    words = {
        name: column for name, column in description.attributes.items() if name not in SENTENCE_ATTRIBUTES
    }
    return {name: Attribute(column.values, ids) for name, column in words.items()}, np.array([0, size])


def type_vectors(description: Description, lexicon: Lexicon) -> np.ndarray:
    rows = lexicon.normal_rows(description.attributes["lower"].values)
    return lexicon.vectors[rows] * ((rows >= 0) / np.float32(4))[:, None]


def place_rows(description: Description) -> np.ndarray:
    """For each attribute of the sentence and each token, a row of `places`."""
    columns = [description.attributes[name].ids for name in SENTENCE_ATTRIBUTES]
    return np.array(columns, np.int32) + PLACES[:-1, None].astype(np.int32)


@dataclass(frozen=True, eq=False)
class Network:
    index: FeatureIndex
    weights: dict[str, np.ndarray]

    def jobs(
        self, scores: np.ndarray, description: Description, lexicon: Lexicon
    ) -> list[Callable[[], None]]:
        """Each fills its own stretch of `scores`, mostly without the GIL."""
        tokens, weights = description.tokens, self.weights
        words = self.index.scores(*type_attributes(description), weights["embeddings"])
        words += type_vectors(description, lexicon) @ weights["projection"]
        windows = weights["window"].reshape(len(OFFSETS), words.shape[1], -1)
        neighbours = np.array([lookup.shift(tokens.ids, tokens.sentence_bounds, o, -1) for o in OFFSETS])
        places = place_rows(description)
        output = np.zeros((len(weights["output"]), vectors.padded(scores.shape[1])), np.float32)
        output[:, : scores.shape[1]] = weights["output"]

        def fill(start: int) -> None:
            span = slice(start, start + _TOKENS_A_TABLE)
            table, rows = _fold(words, windows, neighbours[:, span], weights["places"])
            _write_outputs(scores[span], np.vstack([places[:, span], rows]), table, output, weights["bias"])

        return [partial(fill, start) for start in range(0, len(scores), _TOKENS_A_TABLE)]

    def to_arrays(self) -> dict[str, np.ndarray]:
        whole = {name: (values * _GRID).astype(np.int16) for name, values in self.weights.items()}
        return {f"network_{name}": array for name, array in (self.index.to_arrays() | whole).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        own = {name.removeprefix("network_"): arrays[name] for name in arrays if name.startswith("network_")}
        return cls(FeatureIndex.from_arrays(own), {name: own[name] / np.float32(_GRID) for name in _NAMES})


def _fold(
    words: np.ndarray, windows: np.ndarray, neighbours: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What each type adds to the hidden layer at each offset, after `places`; and each token's rows."""
    used = np.zeros(len(words) + 1, bool)
    used[neighbours] = True
    used[-1] = False  # past the edge of a sentence there is nothing to add
    present = words[used[:-1]]
    table = np.empty((len(places) + len(windows) * len(present), places.shape[1]), np.float32)
    table[: len(places)] = places
    rows = np.empty_like(neighbours)
    for offset, window in enumerate(windows):
        first = len(places) + offset * len(present)
        np.matmul(present, window, out=table[first : first + len(present)])
        rows[offset] = np.where(used, first + np.cumsum(used) - 1, -1)[neighbours[offset]]
    return table, rows


@kernel(includes=(simd, vectors))
def _write_outputs(
    scores: np.ndarray, rows: np.ndarray, table: np.ndarray, output: np.ndarray, bias: np.ndarray
) -> None:
    """Most hidden units are off, so the rows of the others are summed in place of a matrix product."""
    size, width = output.shape
    hidden, total = np.empty(size, np.float32), np.empty(width, np.float32)
    offsets, factors = np.empty(size, np.int64), np.empty(size, np.float32)
    ones = np.ones(len(rows), np.float32)
    for token in range(len(scores)):
        count = 0
        for k in range(len(rows)):
            offsets[count] = rows[k, token] * size
            count += rows[k, token] >= 0
        vectors.fill(hidden, np.float32(0))
        vectors.add_rows(hidden, table, offsets, ones, count)
        count = 0
        for unit in range(size):
            offsets[count], factors[count] = unit * width, hidden[unit]
            count += hidden[unit] > 0
        vectors.fill(total, np.float32(0))
        vectors.add_rows(total, output, offsets, factors, count)
        for label in range(len(bias)):
            scores[token, label] = total[label] + bias[label]
