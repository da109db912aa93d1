"""Preconditioned L-BFGS for loss + c1 |w| + c2 w.w, orthant-wise where c1 > 0 (Andrew and Gao, 2007)."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crf.options import Options
from crf.vectors import add_then_dot, dot

# Returns the loss, and adds its gradient to the second argument.
Loss = Callable[[np.ndarray, np.ndarray], float]


class _Memory(NamedTuple):
    step: np.ndarray
    change: np.ndarray  # of the gradient
    curvature: float  # step . change


class Lbfgs:
    """`scales` stands for the inverse Hessian's diagonal. A weight whose scale is 0 never moves."""

    def __init__(self, function: Loss, weights: np.ndarray, scales: np.ndarray, options: Options) -> None:
        self._function, self._options, self.scales = function, options, scales
        self._frozen = np.flatnonzero(scales == 0)
        self._memories: deque[_Memory] = deque()
        self._stretch = 0.0
        self.weights, self._gradient = weights, np.empty_like(weights)
        self.loss = self._evaluate(weights, self._gradient)
        self._slope = self._steepest()

    @property
    def gradient_norm(self) -> float:
        return math.sqrt(dot(self._slope, self._slope))

    def _evaluate(self, weights: np.ndarray, gradient: np.ndarray) -> float:
        c1, c2 = self._options.c1, self._options.c2
        np.multiply(weights, np.float32(2 * c2), out=gradient)
        loss = self._function(weights, gradient) + c2 * dot(weights, weights)
        gradient[self._frozen] = 0
        return loss + c1 * dot(weights, np.sign(weights)) if c1 else loss

    def _steepest(self) -> np.ndarray:
        """The gradient; with an L1 term, the subgradient nearest to 0."""
        c1, gradient = np.float32(self._options.c1), self._gradient
        if not c1:
            return gradient
        slope = gradient + c1 * np.sign(self.weights) - np.clip(gradient, -c1, c1) * (self.weights == 0)
        slope[self._frozen] = 0
        return slope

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
        direction *= np.float32(self._stretch)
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
            direction *= (self.weights != 0) | (direction * self._slope < 0)
        if len(self._memories) == options.num_memories:
            weights, gradient, _ = self._memories.popleft()
        else:
            weights, gradient = np.empty_like(direction), np.empty_like(direction)
        rate = dot(direction, self._slope)
        length = 0.5 if options.linesearch == "halving" else 1.0
        for _ in range(options.max_linesearch):
            if not -rate * length > 1e-9 * self.loss:  # a gain that float32 could not show
                return False
            np.multiply(direction, np.float32(length), out=weights)
            weights += self.weights
            if options.c1:
                weights *= weights * self.weights >= 0
            loss = self._evaluate(weights, gradient)
            if loss < self.loss + options.sufficient_decrease * rate * length:
                self._accept(weights, gradient, loss, spare=direction)
                return True
            # The minimum of the parabola through what is known.
            shrink = -rate * length / (2 * (loss - self.loss - rate * length))
            length *= 0.5 if options.linesearch == "halving" else min(shrink, 0.5) if shrink > 0.1 else 0.1
        return False

    def _accept(self, weights: np.ndarray, gradient: np.ndarray, loss: float, spare: np.ndarray) -> None:
        step = np.subtract(weights, self.weights, out=self.weights)
        change = np.subtract(gradient, self._gradient, out=self._gradient)
        self.weights, self._gradient, self.loss = weights, gradient, loss
        self._slope = self._steepest()
        if self._options.c1:  # weights that stay at 0 say nothing about the curvature of the others
            change *= step != 0
        curvature, spread = dot(step, change), dot(change, np.multiply(change, self.scales, out=spare))
        if curvature > 0 and spread > 0:
            self._memories.append(_Memory(step, change, curvature))
            self._stretch = curvature / spread
