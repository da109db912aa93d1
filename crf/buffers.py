"""The arrays that the inference kernels work on.

L is the number of labels, and W is L padded to whole vectors. K is 1 for a first-order model, and L for a
second-order one, whose nodes keep a row for each label of their parent. Floats are float32 unless stated.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crf.simd import LANES

# The score of what cannot happen. Unlike -inf, it can be subtracted from itself.
FORBIDDEN = -1e30
IMPOSSIBLE = FORBIDDEN / 100

# What a pass over the data is asked for.
LOSS, MARGINALS, GRADIENT, CURVATURE = range(4)

SEGMENT = 64  # features of a node that are handled together, a bit for each
LAST = 1 << 15


class Block(NamedTuple):
    """The features of a forest's nodes, or of its edges, and where their weights lie."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray  # empty if all are 1
    dense: np.ndarray  # its columns are numbered after the sparse ones
    slots: np.ndarray  # [column]: where its padded row begins in the weights, or minus where its list does
    targets: np.ndarray  # the label of each listed weight, plus LAST at the end of a list


class Shard(NamedTuple):
    bounds: np.ndarray  # item i has the nodes bounds[i]:bounds[i + 1]
    parents: np.ndarray  # local to the item; -1 for a root
    order: np.ndarray  # each item's nodes, parents first
    nodes: Block
    edges: Block
    scores: np.ndarray  # [node, L] from outside the model; no rows if there are none


class Tables(NamedTuple):
    """Transition scores. a is the parent's label (second order: the grandparent's), and b the child's.

    First order: table 0, and with edge features table 1 is rewritten for each edge.
    Second order: where the parent has label k, table k if it is a root, else table L + k.
    """

    log: np.ndarray  # [table, a, W]
    log_by_child: np.ndarray  # [table, b, W]
    top: np.ndarray  # [table, W]: the largest of log[table, a]
    exp: np.ndarray  # [table, a, W] = exp(log - top)
    exp_by_child: np.ndarray
    reach: np.ndarray  # [table, best, W] = max over a of log[a, b] - log[a, best]; only for decoding


class Potentials(NamedTuple):
    nodes: np.ndarray  # weights, as Block.slots lays them out
    edges: np.ndarray  # the same, over rows of L * W
    ends: np.ndarray  # [2, W]: added at roots, and at leaves
    tables: Tables
    contexts: int  # K


class Gradient(NamedTuple):
    nodes: np.ndarray
    edges: np.ndarray
    ends: np.ndarray
    pairs: np.ndarray  # float64, shaped like Tables.log
    pending: np.ndarray  # what is still to be multiplied by Tables.exp and added to pairs


class Scratch(NamedTuple):
    """One thread's working space, large enough for the largest item."""

    scores: np.ndarray  # [node, W]
    residuals: np.ndarray  # [node, W]
    up: np.ndarray  # [node, K, W]: the log score of a node's subtree
    odds: np.ndarray  # exp(up), scaled to a largest value of 1
    sent: np.ndarray  # Tables.exp times odds
    marginals: np.ndarray
    is_leaf: np.ndarray
    rows: np.ndarray  # [2, W]
    padding: np.ndarray  # [W]: 0 for labels, and 1 beyond
    strides: np.ndarray  # [L]: where a table's rows begin
    edge: np.ndarray  # [1, L * W]
    offsets: np.ndarray  # lists of terms, with factors
    factors: np.ndarray
    positions: np.ndarray
    ones: np.ndarray


def read_only(array: ArrayLike, dtype: type) -> np.ndarray:
    """Numba compiles anew for a read-only array, such as a memory map, so all input is made one."""
    view: np.ndarray = np.asarray(array, dtype, order="C")
    view = view.view() if view.flags.aligned else view.copy()
    view.setflags(write=False)
    return view


def aligned_zeros(*shape: int) -> np.ndarray:
    """Starts on a cache line, so that no vector straddles two, and has a spare vector after its end."""
    size = math.prod(shape)
    room = np.zeros(size + 16 + LANES, np.float32)
    skip = -room.ctypes.data % 64 // 4
    return room[skip : skip + size].reshape(shape)


def make_scratch(potentials: Potentials, most_nodes: int, most_dense: int) -> Scratch:
    _, n_labels, width = potentials.tables.log.shape
    terms = max(SEGMENT, width + LANES)
    up, odds, sent, marginals = aligned_zeros(4, most_nodes, potentials.contexts, width)
    scores, residuals = aligned_zeros(2, most_nodes, width)
    return Scratch(
        scores=scores,
        residuals=residuals,
        up=up,
        odds=odds,
        sent=sent,
        marginals=marginals,
        is_leaf=np.zeros(most_nodes, np.bool_),
        rows=aligned_zeros(2, width),
        padding=(np.arange(width) >= n_labels).astype(np.float32),
        strides=np.arange(n_labels, dtype=np.int32) * width,
        edge=aligned_zeros(1, n_labels * width),
        offsets=np.zeros(terms, np.int32),
        factors=np.zeros(terms, np.float32),
        positions=np.zeros(terms, np.int32),
        ones=read_only(np.ones(max(SEGMENT, most_dense)), np.float32),
    )


def make_gradient(potentials: Potentials) -> Gradient:
    shape = potentials.tables.log.shape
    return Gradient(
        nodes=aligned_zeros(len(potentials.nodes)),
        edges=aligned_zeros(len(potentials.edges)),
        ends=aligned_zeros(2, shape[2]),
        pairs=np.zeros(shape),
        pending=aligned_zeros(*shape),
    )
