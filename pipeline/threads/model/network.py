"""A network of one hidden layer. It reads the same rows as the trees, and makes other mistakes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.threads.arrays import sigmoid
from pipeline.threads.model.trees import UNKNOWN

_UNITS, _BATCH, _PASSES = 96, 256, 7
_RATE = 0.002
_PENALTY = 0.2  # over the root of the number of rows
_FURTHEST = 5  # standard deviations, which keeps a site unlike any in training within what was learned


class Network(NamedTuple):
    centres: np.ndarray  # of each column's arcsinh, like the next
    spreads: np.ndarray
    weights: np.ndarray  # columns x units
    biases: np.ndarray
    outputs: np.ndarray  # a weight for each unit, and then the constant

    @classmethod
    def silent(cls, n_columns: int, units: int = 0) -> "Network":
        centres, weights = np.zeros(n_columns, np.float32), np.zeros((n_columns, units), np.float32)
        return cls(
            centres, centres + 1, weights, np.zeros(units, np.float32), np.zeros(units + 1, np.float32)
        )

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], prefix: str, n_columns: int) -> "Network":
        network = cls(*(arrays[f"{prefix}/{name}"].astype(np.float32) for name in cls._fields))
        expected = cls.silent(n_columns, len(network.biases))
        if [array.shape for array in network] != [array.shape for array in expected]:
            raise ValueError("the parts of its network do not fit together")
        return network

    @classmethod
    def fit(cls, rows: np.ndarray, targets: np.ndarray) -> "Network":
        """The log-odds of the first column of `targets`; the others only shape the hidden layer.

        `rows` is overwritten.
        """
        sample = rows[:: 1 + len(rows) // 30_000]
        known, squashed = sample > UNKNOWN, np.arcsinh(sample, dtype=np.float64)
        counts = np.maximum(known.sum(axis=0), 1)
        centres = squashed.sum(axis=0, where=known) / counts
        spreads = np.sqrt(((squashed - centres) ** 2).sum(axis=0, where=known) / counts)
        scaling = centres.astype(np.float32), np.where(spreads > 1e-6, spreads, np.inf).astype(np.float32)
        weights, biases, outputs, constants = _descend(_standardise(rows, *scaling, rows), targets)
        return cls(*scaling, weights, biases, np.append(outputs[:, 0], constants[0]))

    def scaled(self, factor: float) -> "Network":
        return self._replace(outputs=self.outputs * np.float32(factor))

    def explain(self, rows: np.ndarray, subjects: np.ndarray, n_subjects: int) -> np.ndarray:
        """As `Trees.explain`. A unit's change from the average row is shared out as its input's was."""
        shares = np.zeros((len(rows), n_subjects + 1), np.float32)
        if len(self.biases):
            inputs = _standardise(rows, self.centres, self.spreads, np.empty_like(rows))
            _attribute(inputs, self.weights, self.biases, self.outputs, subjects.astype(np.uint16), shares)
        return shares


def _standardise(rows: np.ndarray, centres: np.ndarray, spreads: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Counts and times go on a log scale, and what is unknown counts as average."""
    known = rows > UNKNOWN
    np.arcsinh(rows, out=out)
    out -= centres
    out /= spreads
    out *= known
    return np.clip(out, -_FURTHEST, _FURTHEST, out=out)


def _descend(inputs: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """Adam on the log loss. Returns the mean of the parameters over the second half of the steps."""
    from threadpoolctl import threadpool_limits

    draw = np.random.default_rng(0)
    shapes = [(inputs.shape[1], _UNITS), (_UNITS,), (_UNITS, targets.shape[1]), (targets.shape[1],)]
    parameters = [draw.uniform(-0.1, 0.1, shape).astype(np.float32) for shape in shapes]
    weights, biases, outputs, constants = parameters
    constants[:] = np.log((targets.sum(axis=0) + 1) / ((~targets).sum(axis=0) + 1))
    means, squares, totals = ([np.zeros(shape, np.float32) for shape in shapes] for _ in range(3))
    order = np.concatenate([draw.permutation(len(inputs)) for _ in range(_PASSES)])
    batches = np.array_split(order, len(order) // _BATCH)
    penalty, averaged = _PENALTY / len(inputs) ** 0.5, len(batches) // 2
    with threadpool_limits(1, "blas"):
        for step, batch in enumerate(batches, 1):
            rows = inputs[batch]
            hidden = np.maximum(rows @ weights + biases, 0)
            errors = (sigmoid(hidden @ outputs + constants) - targets[batch]) / len(batch)
            back = errors @ outputs.T * (hidden > 0)
            gradients = (rows.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))
            rate = _RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for value, gradient, mean, square, total in zip(
                parameters, gradients, means, squares, totals, strict=True
            ):
                # The last term keeps an unused weight from decaying into denormal numbers, which are slow.
                gradient += penalty * value + 1e-12
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient**2 + 1e-16 - square)
                value -= rate * mean / np.sqrt(square + 1e-16)
                if step > len(batches) - averaged:
                    total += value
    return [total / averaged for total in totals]


@kernel(reorder=True)
def _attribute(
    inputs: np.ndarray,
    weights: np.ndarray,
    biases: np.ndarray,
    outputs: np.ndarray,
    subjects: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Row by row, since a matrix product would round a row's sums by where the row stands."""
    units, zero = len(biases), np.float32(0)
    at_rest = outputs[units]
    for unit in range(units):
        at_rest += outputs[unit] * max(biases[unit], zero)
    changes, slopes = np.zeros(units, np.float32), np.zeros(units, np.float32)
    for row in range(len(inputs)):
        for unit in range(units):
            changes[unit] = 0
        for column in range(inputs.shape[1]):
            value = inputs[row, column]
            for unit in range(units):
                changes[unit] += value * weights[column, unit]
        for unit in range(units):
            rise = max(biases[unit] + changes[unit], zero) - max(biases[unit], zero)
            slopes[unit] = outputs[unit] * rise / changes[unit] if changes[unit] else zero
        for column in range(inputs.shape[1]):
            slope = zero
            for unit in range(units):
                slope += weights[column, unit] * slopes[unit]
            shares[row, subjects[column]] += inputs[row, column] * slope
        shares[row, -1] += at_rest
