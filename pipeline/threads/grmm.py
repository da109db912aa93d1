"""The feature and structure files that the GRMM toolkit trains on."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from crf import Sparse
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.model.decoding import BINARY
from pipeline.threads.model.linear import LinearScorer

FILES = ("features.txt", "structure.txt")


def write_grmm(table: FeatureTable, labels: np.ndarray, folder: Path) -> None:
    """Both files have a block for each thread, in the same order, and a line for each post but the first.

    Features: the label (UNRATED if there is none), `----`, and the features that are present.
    Structure: the comment's number in its block, from 1, and its parent's; 0 is the opening post.
    """
    training = [not thread.held_out for thread in table.threads]
    nodes = LinearScorer.fit(table.take(training) if any(training) else table).read(table).nodes
    matrix, names = nodes.features, np.array(nodes.names, object)
    assert isinstance(matrix, Sparse)
    folder.mkdir(parents=True, exist_ok=True)
    features_path, structure_path = (folder / name for name in FILES)
    with (
        features_path.open("w", encoding="utf-8", newline="\n") as features,
        structure_path.open("w", encoding="utf-8", newline="\n") as structure,
    ):
        gap = ""
        for start, end in pairwise(table.bounds.tolist()):
            for row in range(start + 1, end):
                present = names[matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]]
                features.write(f"{gap}{[*BINARY, 'UNRATED'][labels[row]]} ---- {' '.join(present)}\n")
                structure.write(f"{gap}{row - start} {table.parents[row]}\n")
                gap = "\n" if row == end - 1 else ""
