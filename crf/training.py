"""Runs the optimiser over an objective, and decides when to stop."""

import math
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from crf.errors import ConvergenceWarning
from crf.lbfgs import Lbfgs
from crf.objective import Labelled, Objective
from crf.options import Options, count_threads
from crf.parameters import Workbench
from crf.schedule import iterations
from crf.survey import Survey
from crf.vectors import dot


class Progress(NamedTuple):
    """What a callback is told after each iteration. It may stop training by raising StopIteration."""

    iteration: int
    loss: float
    held_out_loss: float | None
    seconds: float

    def __str__(self) -> str:
        held_out = "" if self.held_out_loss is None else f", held out {self.held_out_loss:.7g}"
        return f"iteration {self.iteration}, {self.seconds:.2f} s: loss {self.loss:.7g}{held_out}"


class Outcome(NamedTuple):
    weights: np.ndarray
    history: list[Progress]
    stop_reason: str


def _stop_reason(optimiser: Lbfgs, history: list[Progress], options: Options) -> str | None:
    if optimiser.gradient_norm <= options.epsilon * max(
        1, math.sqrt(dot(optimiser.weights, optimiser.weights))
    ):
        return "converged"
    if len(history) > options.period:
        gain = history[-1 - options.period].loss - history[-1].loss
        if 0 <= gain <= options.delta * history[-1].loss:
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
    # Step lengths and tolerances suit items that weigh about 1, so the whole objective is scaled to that.
    item_weights = np.concatenate([part.item_weights for part in data])
    unit = float(item_weights[item_weights > 0].mean())
    data = [part._replace(item_weights=part.item_weights / unit) for part in data]
    options = replace(options, c1=options.c1 / unit, c2=options.c2 / unit)
    bench = Workbench(found.structure, (found.nodes.occurrences, found.edges.occurrences))
    weights = np.zeros(found.structure.size, np.float32) if start is None else start
    history: list[Progress] = []
    best_loss, best_iteration, reason = math.inf, 0, None
    with ThreadPoolExecutor(threads) as pool:
        objective = Objective(bench, data, margins, pool, threads)
        judge = Objective(bench, held_out, margins, pool, threads) if held_out else None
        steps = iterations(objective, found, start, options)
        while not reason:
            try:
                optimiser = next(steps)
            except StopIteration as end:
                reason = "converged" if end.value else "line_search"
                break
            iteration, held_out_loss = len(history) + 1, None
            if judge is not None:
                held_out_loss = judge.evaluate(optimiser.weights)
                judge.check_possible("the held-out data")
            if held_out_loss is None or not options.early_stopping:
                weights, best_iteration = optimiser.weights, iteration
            elif held_out_loss < best_loss:
                weights, best_loss, best_iteration = optimiser.weights.copy(), held_out_loss, iteration
            seconds = time.perf_counter() - began
            history.append(Progress(iteration, optimiser.loss * unit, held_out_loss, seconds))
            stalled = iteration - best_iteration == options.early_stopping
            reason = "early_stopping" if stalled else _stop_reason(optimiser, history, options)
            if options.verbose:
                print(history[-1], file=sys.stderr)
            try:
                if callback is not None:
                    callback(history[-1])
            except StopIteration:
                reason = "callback"
    if reason == "line_search":
        message = f"no step lowered the loss after {len(history)} iterations, short of its minimum; "
        warnings.warn(message + "rescale the largest features", ConvergenceWarning, stacklevel=4)
    return Outcome(weights, history, reason)
