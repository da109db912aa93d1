"""Finds reviews that a later one repeats, exactly or nearly."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pipeline.jsonl import write_json
from pipeline.reviews.settings import DuplicateSettings

_COLUMNS = ("numbers", "signatures", "words", "owners")
_PAIRS_AT_ONCE = 50_000


def find_duplicates(
    clean_dirs: Iterable[Path], destination: Path, settings: DuplicateSettings
) -> dict[str, int]:
    """Write duplicates.json: the numbers of the reviews to leave out.

    The last of each group stays, since it may be a correction of the others.
    """
    shards = [_read_signatures(folder) for folder in clean_dirs]
    if not shards:
        write_json(destination / "duplicates.json", [])
        return {"exact": 0, "near": 0}
    numbers, signatures, words, owners = map(np.concatenate, zip(*shards, strict=True))
    del shards
    # Two owners may well both write "Great car, no problems so far".
    owners[words >= settings.min_words] = 0

    likeness = np.zeros(len(numbers))
    for newer, older in _candidates(signatures, owners, np.argsort(-numbers)):
        agreement = (signatures[newer] == signatures[older]).mean(axis=1)
        np.maximum.at(likeness, older, agreement * (owners[newer] == owners[older]))
    repeats = likeness >= settings.similarity
    write_json(destination / "duplicates.json", np.sort(numbers[repeats]).tolist())
    exact = int((likeness == 1).sum())
    return {"exact": exact, "near": int(repeats.sum()) - exact}


def _read_signatures(folder: Path) -> list[np.ndarray]:
    with np.load(folder / "signatures.npz") as arrays:
        return [arrays[name] for name in _COLUMNS]


def _candidates(signatures: np.ndarray, owners: np.ndarray, ranking: np.ndarray) -> list[np.ndarray]:
    """Batches of pairs, (earlier, later) in `ranking`, that agree in a whole band of four places.

    A review is paired only with the first and the latest before it in each band, so that ten thousand
    copies of one text cost no more than ten thousand different texts.
    """
    size = len(ranking)
    bands = signatures.view(np.int64)
    whole = bands @ (2 * np.arange(bands.shape[1]) + 1)
    pairs = np.empty(0, np.int64)
    for band in (whole, *bands.T):
        keys = (band ^ owners)[ranking]
        order = np.argsort(keys)
        same = keys[order[1:]] == keys[order[:-1]]
        shared = np.union1d(order[1:][same], order[:-1][same])  # few, and in the order of `ranking`
        shared = shared[np.argsort(keys[shared], kind="stable")]
        first = np.searchsorted(keys[shared], keys[shared])
        later = np.flatnonzero(first != np.arange(len(shared)))
        found = [shared[earlier] * size + shared[later] for earlier in (first[later], later - 1)]
        pairs = np.union1d(pairs, np.concatenate(found))
    batches = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
    return [ranking[np.array(np.divmod(batch, max(size, 1)))] for batch in batches]
