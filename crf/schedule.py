"""The course of training: a stochastic start, then L-BFGS, with a preconditioner that follows the weights."""

import math
from collections.abc import Generator
from itertools import count

import numpy as np

from crf.buffers import CURVATURE
from crf.lbfgs import Lbfgs
from crf.objective import NEGLIGIBLE, Objective
from crf.options import Options
from crf.stochastic import stochastic_start, worthwhile
from crf.survey import Survey
from crf.vectors import scale_runs

_RESCALE_AT = (0, 12, 50, 200)
_COARSEST = 1e-4  # the probability below which a label is neglected while the loss still falls fast


def _rescale(
    curvature: np.ndarray,
    objective: Objective,
    found: Survey,
    weights: np.ndarray,
    penalty: float,
    power: float,
) -> None:
    """Writes the Hessian's diagonal to the minus `power`, with the units of the values divided out in full.

    A power of 1 would overcorrect: attributes occur together, so frequent ones have flat directions too.
    """
    structure = found.structure
    curvature.fill(0)
    loss = objective.evaluate(weights, curvature, CURVATURE)
    states, edges, *links = structure.split(curvature)
    for counts in links:  # expected counts, which overstate the variance once the model is sure
        counts *= math.sqrt(min(max(loss / objective.weighted_nodes, 0), 1))
    parts = ((states, found.nodes, structure.states), (edges, found.edges, structure.edges))
    for part, usage, pairs in parts:
        scale_runs(part, pairs.starts, usage.mean_squares)
    np.abs(curvature, out=curvature)
    curvature += np.float32(max(penalty, 0.01))
    curvature **= np.float32(-power)
    for part, usage, pairs in parts:
        scale_runs(part, pairs.starts, usage.units ** (power - 1))


def iterations(
    objective: Objective, found: Survey, start: np.ndarray | None, options: Options
) -> Generator[Lbfgs, None, bool]:
    """Yields after each iteration, of which a stochastic start is one, until no step lowers the loss.

    Returns whether that is because the minimum is as near as float32 can tell.
    """
    optimiser, first_loss = None, None
    objective.negligible = _COARSEST if options.accelerate else NEGLIGIBLE
    # A stochastic start would run straight past the point at which to stop early.
    if start is None and options.accelerate and not options.early_stopping and worthwhile(objective):
        optimiser = Lbfgs(
            objective.evaluate, stochastic_start(objective, found, options), found.trainable, options
        )
        if optimiser.loss < objective.weighted_nodes * math.log(len(found.structure.labels)):
            yield optimiser
        else:  # worse than a guess
            optimiser = None
    if optimiser is None:
        weights = np.zeros(found.structure.size, np.float32) if start is None else start.copy()
        optimiser = Lbfgs(objective.evaluate, weights, found.trainable, options)
        objective.check_possible("the training data")
        first_loss = optimiser.loss
    for iteration in count():
        if options.accelerate and iteration in _RESCALE_AT:
            power = 0.75 if options.c1 or not iteration else 0.5
            penalty = 2 * options.c2 + options.c1
            _rescale(optimiser.scales, objective, found, optimiser.weights, penalty, power)
        before = optimiser.loss
        if optimiser.advance():
            # The gradient need be no finer than the progress.
            gain = 1 - optimiser.loss / before
            objective.negligible = min(max(gain / 10, NEGLIGIBLE), objective.negligible)
            yield optimiser
        elif objective.negligible > NEGLIGIBLE:
            objective.negligible = NEGLIGIBLE
            optimiser.restart()
        else:
            break
    if optimiser.loss == first_loss:  # the start was the minimum; the history still gets its loss
        yield optimiser
    return optimiser.is_near_minimum()
