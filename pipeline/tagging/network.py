"""A second opinion on each token's tag, from one hidden layer over a window of five words.

    word   = the embeddings of its spelling and clusters, summed, + its lexicon vector @ projection
    hidden = relu(sum over offsets o of word[t + o] @ window[o] + the rows of `places` for its sentence)
    scores = hidden @ output + bias

It errs in other places than the CRF's own features do, so the sum of the two scores beats either.
It is asked only where those features leave a doubt.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crf import rows as vectors
from crf import simd
from crf.compiling import kernel
from pipeline.tagging.features import SENTENCE_ATTRIBUTES, Description
from pipeline.text import lookup, prefetching
from pipeline.text.lexicon import Lexicon
from pipeline.text.prefetching import FLOATS_A_LINE, prefetch
from pipeline.text.tokens import bounds_of
from pipeline.text.windows import Attribute, FeatureIndex

OFFSETS = (-2, -1, 0, 1, 2)
TEMPLATES = [
    *(f"{name}[0]" for name in ("lower", "shape", "prefix1", "prefix3", "relatives", "cluster256")),
    *(f"suffix{size}[0]" for size in range(1, 5)),
    "case[0] capitals[0]",
]
PLACES = bounds_of([len(values) for values in SENTENCE_ATTRIBUTES.values()])

_GRID = 128  # weights are multiples of its inverse, which makes the file small
_NAMES = ("embeddings", "projection", "window", "places", "output", "bias")
_MEMO_ROWS = 2**14
_STRETCH = 256  # tokens whose rows are worked out together
_N_PLACES = int(PLACES[-1])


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
    return lexicon.vectors.take(rows, axis=0) * ((rows >= 0) / np.float32(4))[:, None]


def place_rows(description: Description, tokens: np.ndarray | slice = slice(None)) -> np.ndarray:
    """For each attribute of the sentence and each token, a row of `places`."""
    columns = [description.attributes[name].ids[tokens] for name in SENTENCE_ATTRIBUTES]
    return np.array(columns, np.int32) + PLACES[:-1, None].astype(np.int32)


@dataclass(frozen=True, eq=False)
class Network:
    index: FeatureIndex
    weights: dict[str, np.ndarray]

    def embed(self, description: Description, lexicon: Lexicon) -> np.ndarray:
        """`word` for each type."""
        words = self.index.scores(*type_attributes(description), self.weights["embeddings"])
        _add_product(words, type_vectors(description, lexicon), self.weights["projection"])
        return words

    def to_arrays(self) -> dict[str, np.ndarray]:
        whole = {name: (values * _GRID).astype(np.int16) for name, values in self.weights.items()}
        return {f"network_{name}": array for name, array in (self.index.to_arrays() | whole).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        own = {name.removeprefix("network_"): arrays[name] for name in arrays if name.startswith("network_")}
        return cls(FeatureIndex.from_arrays(own), {name: own[name] / np.float32(_GRID) for name in _NAMES})


class Adviser:
    """Scores chosen tokens of one text. Each thread needs its own."""

    def __init__(self, network: Network, description: Description, words: np.ndarray) -> None:
        weights, self._description = network.weights, description
        n_labels = len(weights["bias"])
        output = np.pad(weights["output"], [(0, 0), (0, vectors.padded(n_labels) - n_labels)])
        self._layers = words, weights["window"], output, weights["bias"]
        # The rows that sum to a hidden layer: `places`, then each `word @ window[o]` once it is needed.
        self._table = np.empty((_N_PLACES + _MEMO_ROWS + len(OFFSETS) * _STRETCH, len(output)), np.float32)
        self._table[:_N_PLACES] = weights["places"]
        self._rows, self._filled = np.zeros((len(words), len(OFFSETS)), np.int32), _N_PLACES

    def add(self, scores: np.ndarray, bounds: np.ndarray, only: np.ndarray) -> None:
        """`scores` has a row for each token of this stretch of the sentence bounds, and `only` names rows."""
        ids = np.array(self._description.tokens.ids[bounds[0] : bounds[-1]], np.int32)
        neighbours = np.array([lookup.shift(ids, bounds - bounds[0], o, -1)[only] for o in OFFSETS])
        places = place_rows(self._description, bounds[0] + only)
        self._filled = _add_outputs(
            scores, only, neighbours, places, *self._layers, self._table, self._rows, self._filled, _STRETCH
        )


@kernel(includes=(simd, vectors))
def _add_product(sums: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """sums += left @ right. BLAS would leave its threads spinning on the cores that tagging needs next."""
    offsets = np.empty(len(right), np.int64)
    for row in range(len(right)):
        offsets[row] = row * right.shape[1]
    for row in range(len(sums)):
        vectors.add_rows(sums[row], right, offsets, left[row], len(right))


@kernel(includes=(simd, vectors, prefetching))
def _add_outputs(
    scores: np.ndarray,
    only: np.ndarray,
    neighbours: np.ndarray,
    places: np.ndarray,
    words: np.ndarray,
    window: np.ndarray,
    output: np.ndarray,
    bias: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    filled: int,
    stretch: int,
) -> int:
    (size, width), word_size = output.shape, words.shape[1]
    hidden, total = np.empty(size, np.float32), np.empty(width, np.float32)
    offsets, factors = np.empty(max(size, word_size), np.int64), np.empty(size, np.float32)
    chosen, ones = np.empty(len(places) + len(neighbours), np.int64), np.empty(size, np.float32)
    units = np.empty(size + vectors.LANES, np.int32)
    vectors.fill(ones, np.float32(1))
    for token in range(len(only)):
        if token % stretch == 0:
            if filled + len(neighbours) * stretch > len(table):
                rows[:], filled = 0, _N_PLACES
            for k in range(len(neighbours)):  # an offset at a time, while its weights are in the cache
                for part in range(word_size):
                    offsets[part] = (k * word_size + part) * size
                for word in neighbours[k, token : token + stretch]:
                    if word >= 0 and rows[word, k] == 0:
                        vectors.fill(table[filled], np.float32(0))
                        vectors.add_rows(table[filled], window, offsets, words[word], word_size)
                        rows[word, k] = filled
                        filled += 1
        for k in range(len(places)):
            chosen[k] = places[k, token] * size
        count = len(places)
        for k in range(len(neighbours)):
            word, soon = neighbours[k, token], max(neighbours[k, min(token + 2, len(only) - 1)], 0)
            for unit in range(0, size, FLOATS_A_LINE):
                prefetch(table, rows[soon, k] * size + unit)
            chosen[count] = rows[max(word, 0), k] * size
            count += word >= 0
        vectors.fill(hidden, np.float32(0))
        vectors.add_rows(hidden, table, chosen, ones, count)

        # Most hidden units are off, so the rows of the others are summed in place of a matrix product.
        count = vectors.find_at_least(units, hidden, np.float32(1e-30))
        for k in range(count):
            offsets[k], factors[k] = units[k] * width, hidden[units[k]]
        vectors.fill(total, np.float32(0))
        vectors.add_rows(total, output, offsets, factors, count)
        for label in range(len(bias)):
            scores[only[token], label] += total[label] + bias[label]
    return filled
