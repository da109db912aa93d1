"""Conditional random fields on chains and trees."""

from crf.constraints import Constraints
from crf.errors import ConvergenceWarning, InputError, ModelFileError
from crf.estimators import ChainCRF, TreeCRF, load
from crf.features import Sparse
from crf.forest import Forest, Tree
from crf.options import PUBLISHED

CRF = ChainCRF  # sklearn-crfsuite's name

__all__ = [
    "CRF",
    "PUBLISHED",
    "ChainCRF",
    "Constraints",
    "ConvergenceWarning",
    "Forest",
    "InputError",
    "ModelFileError",
    "Sparse",
    "Tree",
    "TreeCRF",
    "load",
]
