"""How far one loss and gradient on EWT is from a core's limits of arithmetic and memory.

python -m benchmarks.crf_limits
"""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import crf_tasks
from benchmarks.measuring import timed
from crf import ChainCRF
from crf.training import Progress


def machine() -> tuple[float, float]:
    """float32 operations a second in a BLAS matrix product, and bytes a second in a copy beyond the cache."""
    square, source = np.ones((2000, 2000), np.float32), np.ones(2**26, np.float32)
    target = source.copy()
    with threadpool_limits(1):
        multiplying, _ = timed(lambda: square @ square, 5)
    copying, _ = timed(lambda: np.copyto(target, source), 5)
    return 2 * len(square) ** 3 / multiplying, 2 * source.nbytes / copying


def main() -> None:
    X, y = crf_tasks.load("ewt", "train")
    history: list[Progress] = []
    model = ChainCRF(c2=0.05, all_possible_transitions=True, max_iterations=20, n_jobs=1)
    forest = model.fit(X, y, callback=history.append).encode(X)
    seconds = float(np.median(np.diff([step.seconds for step in history])))
    attributes = forest.nodes.sparse.indices - 1
    weights_read = np.count_nonzero(model.state_weights(), axis=1)[attributes].sum()
    # A multiply and an add: for each pair of labels forwards, backwards and in the gradient; for each state
    # weight in the score and in the gradient.
    operations = 6 * len(model.classes_) ** 2 * forest.n_nodes + 4 * weights_read
    # Four bytes each: an attribute's number, its weights, and their gradient in and out.
    traffic = 4 * len(attributes) + 12 * weights_read
    print(
        f"an iteration on one thread: {seconds * 1e3:.0f} ms, {seconds / forest.n_nodes * 1e9:.0f} ns a token"
    )
    for name, amount, limit in zip(("GFLOP", "GB"), (operations, traffic), machine(), strict=True):
        print(
            f"  {amount / 1e9:.2f} {name}: {amount / seconds / 1e9:.1f} a second, "
            f"{amount / seconds / limit:.0%} of the machine's {limit / 1e9:.0f}"
        )


if __name__ == "__main__":
    main()
