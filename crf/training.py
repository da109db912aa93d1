"""Runs the optimiser over an objective, and decides when to stop."""

import math
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from crf.errors import ConvergenceWarning, InputError
from crf.lbfgs import Lbfgs
from crf.objective import Labelled, Objective
from crf.options import Options, count_threads
from crf.parameters import Workbench
from crf.rows import padded
from crf.survey import Survey
from crf.vectors import dot


class Progress(NamedTuple):
    """What a callback is told after each iteration. It stops training by returning True."""

    iteration: int
    loss: float
    held_out_loss: float | None
    seconds: float


class Outcome(NamedTuple):
    weights: np.ndarray
    history: list[Progress]
    stop_reason: str


def _check_possible(objective: Objective, what: str) -> None:
    for shard, losses in enumerate(objective.losses):
        if not np.isfinite(losses).all():
            place = f"shard {shard}, " if len(objective.losses) > 1 else ""
            raise InputError(
                f"{place}item {np.isfinite(losses).argmin()} of {what} has labels that the constraints forbid; "
                "correct them, or relax the constraints"
            )


def _stop_reason(optimiser: Lbfgs, history: list[Progress], options: Options) -> str | None:
    if optimiser.gradient_norm <= options.epsilon * max(
        1, math.sqrt(dot(optimiser.weights, optimiser.weights))
    ):
        return "converged"
    if len(history) > options.period:
        gain = history[-1 - options.period].loss - optimiser.loss
        if 0 <= gain <= options.delta * optimiser.loss:
            return "converged"
    return "max_iterations" if len(history) == options.max_iterations else None


def train(
    found: Survey,
    data: Sequence[Labelled],
    held_out: Sequence[Labelled],
    margins: np.ndarray,
    start: np.ndarray | None,
    options: Options,
    callback: Callable[[Progress], Any] | None,
) -> Outcome:
    began, threads = time.perf_counter(), count_threads(options.n_jobs)
    frequent = padded(len(found.structure.labels))
    bench = Workbench(
        found.structure, (found.occurrences[0] >= frequent, found.occurrences[1] >= frequent**2)
    )
    weights = np.zeros(found.structure.size, np.float32) if start is None else start
    scales = found.trainable.astype(np.float32)
    if options.accelerate:
        scales /= found.masses + np.float32(1 + 2 * options.c2)
    history: list[Progress] = []
    with ThreadPoolExecutor(threads) as pool:
        objective = Objective(bench, data, margins, pool, threads)
        judge = Objective(bench, held_out, margins, pool, threads) if held_out else None
        optimiser = Lbfgs(objective.evaluate, weights, scales, options)
        _check_possible(objective, "the training data")
        best, best_loss, best_iteration = None, math.inf, 0
        while not (reason := _stop_reason(optimiser, history, options)):
            if not optimiser.advance():
                reason = "converged" if history or start is not None else "line_search"
                break
            held_out_loss = None
            if judge is not None:
                held_out_loss = judge.evaluate(optimiser.weights)
                _check_possible(judge, "the held-out data")
                if options.early_stopping and held_out_loss < best_loss:
                    best, best_loss, best_iteration = (
                        optimiser.weights.copy(),
                        held_out_loss,
                        len(history) + 1,
                    )
            history.append(
                Progress(len(history) + 1, optimiser.loss, held_out_loss, time.perf_counter() - began)
            )
            if options.verbose:
                print(history[-1], file=sys.stderr)
            if callback is not None and callback(history[-1]) in (True, np.True_):
                reason = "callback"
                break
            if options.early_stopping and len(history) - best_iteration >= options.early_stopping:
                reason = "early_stopping"
                break
    if reason == "line_search":
        message = "no step lowered the loss, so the model has learned nothing; rescale the largest features"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return Outcome(optimiser.weights if best is None else best, history, reason)
