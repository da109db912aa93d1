"""Preconditioned L-BFGS for loss + c1 |w| + c2 w.w, orthant-wise where c1 > 0 (Andrew and Gao, 2007)."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crf import vectors
from crf.options import Options
from crf.vectors import add_then_dot, dot, weighted_square

# Returns the loss, and adds its gradient to the second argument.
Loss = Callable[[np.ndarray, np.ndarray], float]


class _Memory(NamedTuple):
    step: np.ndarray
    change: np.ndarray  # of the gradient
    curvature: float  # step . change


class Lbfgs:
    """`scales` stands for the inverse Hessian's diagonal, and may be rewritten between iterations."""

    def __init__(self, function: Loss, weights: np.ndarray, trainable: np.ndarray, options: Options) -> None:
        self._function, self._options = function, options
        self.scales = trainable.astype(np.float32)
        self._frozen = np.flatnonzero(~trainable)
        self._memories: deque[_Memory] = deque()
        self.weights, self._gradient = weights, np.empty_like(weights)
        self._slope = np.empty_like(weights) if options.c1 else self._gradient
        self.restart()

    def restart(self) -> None:
        self._memories.clear()
        self.loss = self._evaluate(self.weights, self._gradient)
        self._find_slope()

    @property
    def gradient_norm(self) -> float:
        return math.sqrt(dot(self._slope, self._slope))

    def is_near_minimum(self) -> bool:
        """Whether the gain that the slope still promises is a trifle."""
        return weighted_square(self._slope, self.scales) <= 1e-3 * max(self.loss, 1)

    def _evaluate(self, weights: np.ndarray, gradient: np.ndarray) -> float:
        penalty = vectors.penalise(weights, gradient, float(self._options.c1), float(self._options.c2))
        loss = self._function(weights, gradient) + penalty
        gradient[self._frozen] = 0
        return loss

    def _find_slope(self) -> None:
        if self._options.c1:
            vectors.least_subgradient(self._slope, self.weights, self._gradient, np.float32(self._options.c1))
        else:
            self._slope = self._gradient

    def _direction(self) -> np.ndarray:
        """The two-loop recursion."""
        direction, memories = -self._slope, self._memories
        if not memories:
            direction *= self.scales
            direction *= np.float32(1 / math.sqrt(max(-dot(direction, self._slope), 1e-30)))
            return direction
        shares, product = [], dot(direction, memories[-1].step)
        for i in reversed(range(len(memories))):
            shares.append(product / memories[i].curvature)
            product = add_then_dot(direction, -shares[-1], memories[i].change, memories[max(i - 1, 0)].step)
        direction *= self.scales
        direction *= np.float32(memories[-1].curvature / weighted_square(memories[-1].change, self.scales))
        product = dot(direction, memories[0].change)
        for i, memory in enumerate(memories):
            following = memories[min(i + 1, len(memories) - 1)].change
            product = add_then_dot(
                direction, shares.pop() - product / memory.curvature, memory.step, following
            )
        return direction

    def advance(self) -> bool:
        """One iteration. False if no step lowers the loss, not even straight downhill."""
        if self._search():
            return True
        retry = bool(self._memories)
        self._memories.clear()
        return retry and self._search()

    def _search(self) -> bool:
        options, direction = self._options, self._direction()
        if options.c1:
            vectors.keep_downhill(direction, self.weights, self._slope)
        if len(self._memories) == options.num_memories:
            weights, gradient, _ = self._memories.popleft()
        else:
            weights, gradient = np.empty_like(direction), np.empty_like(direction)
        rate = dot(direction, self._slope)
        length = 0.5 if options.linesearch == "halving" else 1.0
        for _ in range(options.max_linesearch):
            if not -rate * length > 1e-9 * self.loss:  # a gain that float32 could not show
                return False
            vectors.move(weights, self.weights, direction, np.float32(length), bool(options.c1))
            loss = self._evaluate(weights, gradient)
            if loss < self.loss + options.sufficient_decrease * rate * length:
                self._accept(weights, gradient, loss)
                return True
            # The minimum of the parabola through what is known.
            shrink = -rate * length / (2 * (loss - self.loss - rate * length))
            length *= 0.5 if options.linesearch == "halving" else min(shrink, 0.5) if shrink > 0.1 else 0.1
        return False

    def _accept(self, weights: np.ndarray, gradient: np.ndarray, loss: float) -> None:
        step, change = self.weights, self._gradient
        vectors.differences(step, change, weights, gradient)
        self.weights, self._gradient, self.loss = weights, gradient, loss
        self._find_slope()
        if (curvature := dot(step, change)) > 0:
            self._memories.append(_Memory(step, change, curvature))
