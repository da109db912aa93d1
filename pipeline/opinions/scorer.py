"""A linear model over named views of the text, which every step of the opinion model is made of."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.text.tokens import bounds_of, ranges
from pipeline.text.windows import Attribute, Attributes, FeatureIndex

if TYPE_CHECKING:
    from scipy import sparse


class View(NamedTuple):
    """Attributes of a run of items. A row of scores is an item or, if `pooled`, the sum over a stretch."""

    attributes: Attributes
    bounds: np.ndarray
    pooled: bool = False


Views = Mapping[str, View]
Templates = Mapping[str, Sequence[str]]  # for each view


def columns(**attributes: Attribute) -> View:
    """An item a row."""
    return View(attributes, np.array([0, len(next(iter(attributes.values())).ids)]))


def bag(starts: np.ndarray, ends: np.ndarray, **attributes: Attribute) -> View:
    """A row for each stretch of tokens."""
    places = ranges(starts, ends - starts)
    taken = {id(ids): ids[places] for _, ids in attributes.values()}
    inside = {name: Attribute(values, taken[id(ids)]) for name, (values, ids) in attributes.items()}
    return View(inside, bounds_of(ends - starts), pooled=True)


def binned(numbers: np.ndarray, edges: Sequence[float] | np.ndarray) -> Attribute:
    """How many of the edges each number reaches."""
    places = np.zeros(len(numbers), np.int8)
    for edge in np.asarray(edges).tolist():  # for a few edges, much faster than a binary search
        places += numbers >= edge
    return Attribute([str(place) for place in range(len(edges) + 1)], places.astype(np.int32))


def sums(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The sum of values[start:end] for each pair, with the same rounding wherever it lies in the array."""
    table = np.ascontiguousarray(values[:, None] if values.ndim == 1 else values, np.float32)
    totals = _sum_rows(table, np.array(starts, np.int64), np.array(ends, np.int64))
    return totals[:, 0] if values.ndim == 1 else totals


@kernel
def _sum_rows(table: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = np.zeros((len(starts), table.shape[1]), np.float32)
    for pair in range(len(starts)):
        for column in range(table.shape[1]):
            total = np.float32(0)
            for row in range(starts[pair], ends[pair]):
                total += table[row, column]
            totals[pair, column] = total
    return totals


def summed_rows(matrix: "sparse.csr_array", bounds: np.ndarray) -> "sparse.csr_array":
    shape = (len(bounds) - 1, matrix.shape[1])
    summed = type(matrix)((matrix.data, matrix.indices, matrix.indptr[bounds]), shape, copy=True)
    summed.sum_duplicates()
    return summed


def softmax(scores: np.ndarray) -> np.ndarray:
    by_label = np.ascontiguousarray(scores.T)  # NumPy reduces short rows slowly
    odds = np.exp(by_label - by_label.max(axis=0))
    return (odds / odds.sum(axis=0)).T


def against_first(weights: np.ndarray) -> np.ndarray:
    """Only differences between labels count, so the first label's weights need be neither kept nor summed."""
    return np.asarray(weights[:, 1:] - weights[:, :1])


class Block(NamedTuple):
    view: str
    features: FeatureIndex
    weights: np.ndarray  # features x columns


class Scorer(NamedTuple):
    blocks: list[Block]

    @classmethod
    def fit(
        cls,
        templates: Templates,
        views: Views,
        learn: "Callable[[sparse.csr_array], np.ndarray]",
        min_count: int = 1,
        smallest: float = 0.0,
    ) -> "Scorer":
        """`learn` turns the matrix of rows x features into weights. Features below `smallest` are dropped."""
        from scipy import sparse

        indexes, matrices = [], []
        for name, listed in templates.items():
            attributes, bounds, pooled = views[name]
            indexes.append(FeatureIndex.fit(listed, attributes, bounds, min_count))
            matrix = indexes[-1].matrix(attributes, bounds)
            matrices.append(summed_rows(matrix, bounds) if pooled else matrix)
        weights = learn(sparse.hstack(matrices, format="csr") if len(matrices) > 1 else matrices[0])
        # Rounded now to what the file holds, so that a saved model gives the same answers.
        weights = weights.astype(np.float16).astype(np.float32)
        parts = np.split(weights, np.cumsum([len(index) for index in indexes])[:-1])
        blocks = []
        for name, index, part in zip(templates, indexes, parts, strict=True):
            kept = np.abs(part).max(axis=1) > smallest
            blocks.append(Block(name, index.select(kept), part[kept]))
        return cls(blocks)

    def scores(self, views: Views) -> np.ndarray:
        """Rows x labels, from weights that went through `against_first`."""
        return np.pad(self.totals(views), ((0, 0), (1, 0)))

    def totals(self, views: Views) -> np.ndarray:
        """Rows x columns."""
        total: np.ndarray | None = None
        for name, index, weights in self.blocks:
            attributes, bounds, pooled = views[name]
            scores = index.scores(attributes, bounds, weights)
            scores = sums(scores, bounds[:-1], bounds[1:]) if pooled else scores
            total = scores if total is None else total + scores
        assert total is not None
        return total

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            f"{prefix}/{place}/{view}/{name}": array
            for place, (view, index, weights) in enumerate(self.blocks)
            for name, array in (index.to_arrays() | {"weights": weights.astype(np.float16)}).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Scorer":
        groups: dict[tuple[int, str], dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            if key.startswith(f"{prefix}/"):
                _, place, view, name = key.split("/")
                groups.setdefault((int(place), view), {})[name] = array
        if not groups:
            raise KeyError(prefix)
        return cls(
            [
                Block(view, FeatureIndex.from_arrays(group), group["weights"].astype(np.float32))
                for (_, view), group in sorted(groups.items())
            ]
        )
