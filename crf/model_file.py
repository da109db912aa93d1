"""The model file: data only, versioned and checksummed. docs/crf/reference.md gives the layout."""

import hashlib
import math
import os
import struct
import uuid
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from crf.errors import InputError, ModelFileError
from crf.features import first_unusable
from crf.model import Model
from crf.parameters import Pairs, Structure, check_size
from crf.vocabulary import Names, Vocabulary

MAGIC = b"\x89CRF\r\n\x1a\n"
VERSION = 1
MAX_BYTES = 2**32  # of the contents, once inflated

_PREFIX = struct.Struct("<8sI32s")  # magic, version, SHA-256 of all that follows
_SIZES = struct.Struct("<QQ")  # of the inflated header and arrays
_DTYPES = frozenset(["|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8"])


class Contents(NamedTuple):
    model: Model
    description: dict[str, Any]  # the estimator's own JSON
    arrays: dict[str, np.ndarray]  # the user's


def _narrow(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def to_bytes(
    model: Model, description: Any = None, extra: Mapping[str, Any] | None = None, half: bool = False
) -> bytes:
    structure = model.structure
    arrays = {"weights": model.weights, "barred": structure.barred}
    if half:
        if np.abs(model.weights).max() > np.finfo(np.float16).max:
            raise InputError("some weights are too large for half precision; save without half=True")
        arrays["weights"] = model.weights.astype(np.float16)
    for part, pairs in (("states", structure.states), ("edges", structure.edges)):
        text, bounds = pairs.names.names
        arrays[f"{part}/text"], arrays[f"{part}/lengths"] = text[: bounds[-1]], _narrow(np.diff(bounds))
        arrays[f"{part}/counts"], arrays[f"{part}/targets"] = (
            _narrow(np.diff(pairs.starts)),
            _narrow(pairs.targets),
        )
    arrays |= {f"extra/{name}": np.asarray(array) for name, array in sorted((extra or {}).items())}
    listing, pieces = [], []
    for name, array in arrays.items():
        dtype = array.dtype.newbyteorder("<")
        if dtype.str not in _DTYPES:
            raise InputError(f"array {name!r} holds {array.dtype}; only numbers and booleans can be saved")
        listing.append([name, dtype.str, array.shape])
        # All first bytes, then all second bytes and so on, which deflates better.
        pieces.append(
            np.frombuffer(array.astype(dtype).tobytes(), np.uint8).reshape(-1, dtype.itemsize).T.tobytes()
        )
    fields = {
        "labels": structure.labels,
        "order": structure.order,
        "arrays": listing,
        "estimator": description,
    }
    try:
        header = orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError as error:
        raise InputError(f"labels and metadata must be JSON: {error}") from None
    sizes = len(header), sum(map(len, pieces))
    if sum(sizes) > MAX_BYTES:
        raise InputError(f"the model takes over {MAX_BYTES} bytes; prune it")
    body = _SIZES.pack(*sizes) + zlib.compress(b"".join([header, *pieces]))
    return _PREFIX.pack(MAGIC, VERSION, hashlib.sha256(body).digest()) + body


def _require(condition: Any, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _inflate(body: bytes) -> tuple[Any, dict[str, np.ndarray]]:
    header_size, arrays_size = _SIZES.unpack_from(body)
    size = header_size + arrays_size
    _require(0 < size <= MAX_BYTES, "its stated size is out of range")
    data = zlib.decompressobj().decompress(body[_SIZES.size :], size)
    _require(len(data) == size, "its stated size is wrong")
    header, arrays, offset = orjson.loads(data[:header_size]), {}, header_size
    for name, dtype, shape in header["arrays"]:
        _require(
            dtype in _DTYPES and all(type(n) is int and n >= 0 for n in shape), "an array is misdescribed"
        )
        width, count = np.dtype(dtype).itemsize, math.prod(shape)
        planes = np.frombuffer(data, np.uint8, width * count, offset).reshape(width, count)
        arrays[name] = np.stack(list(planes), axis=1).view(dtype).reshape(shape)
        offset += width * count
    return header, arrays


def _read_pairs(arrays: dict[str, np.ndarray], part: str, n_targets: int) -> Pairs:
    text, lengths, counts, targets = (
        arrays[f"{part}/{name}"] for name in ("text", "lengths", "counts", "targets")
    )
    for array in (text, lengths, counts, targets):
        _require(
            array.ndim == 1 and array.dtype.kind == "u" and array.itemsize <= 4, f"{part} are misdescribed"
        )
    _require(text.dtype == np.uint8 and lengths.sum() == len(text), f"the names of {part} do not add up")
    _require(counts.sum() == len(targets) and len(lengths) in (0, len(counts)), f"{part} do not add up")
    _require(targets.max(initial=0) < n_targets, f"{part} name a label that is not there")
    names = Vocabulary(Names.from_lengths(text, lengths))
    _require(len(names) == len(lengths), f"{part} repeat a name")
    pairs = Pairs(names, np.append(0, np.cumsum(counts, dtype=np.int64)), targets.astype(np.int32))
    _require((np.diff(pairs.keys(n_targets)) > 0).all(), f"{part} are out of order")
    return pairs


def _assemble(header: Any, arrays: dict[str, np.ndarray]) -> Contents:
    labels, order = header["labels"], header["order"]
    n = len(labels)
    _require(type(labels) is list and 0 < n == len(set(labels) - {None}), "its labels are not distinct")
    _require(type(order) is int and order in (1, 2), "its order is neither 1 nor 2")
    states, edges = _read_pairs(arrays, "states", n), _read_pairs(arrays, "edges", n * n)
    check_size(n, order, edges.n_attributes > 0)
    structure, weights = Structure(labels, states, edges, arrays["barred"] != 0, order), arrays["weights"]
    _require(structure.barred.shape == (n + 2, n) and weights.shape == (structure.size,), "a shape is wrong")
    _require(weights.dtype.kind == "f" and weights.itemsize <= 4, "its weights are misdescribed")
    weights = weights.astype(np.float32, copy=False)
    _require(first_unusable(weights) is None, "a weight is not finite, or far too large")
    extra = {
        name.removeprefix("extra/"): array for name, array in arrays.items() if name.startswith("extra/")
    }
    return Contents(Model(structure, weights), header["estimator"], extra)


def parse(data: bytes, source: str) -> Contents:
    if data.startswith(b"lCRF"):
        raise ModelFileError(f"{source} is a CRFsuite model; train it again with this library")
    if not data.startswith(MAGIC) or len(data) < _PREFIX.size:
        raise ModelFileError(f"{source} is not a CRF model file, or has been cut short")
    _, version, digest = _PREFIX.unpack_from(data)
    if version != VERSION:
        raise ModelFileError(
            f"{source} has format {version}, and this release reads {VERSION}; upgrade chaintree"
        )
    if hashlib.sha256(data[_PREFIX.size :]).digest() != digest:
        raise ModelFileError(
            f"{source} has been cut short or altered: its checksum is wrong. Copy or train it again"
        )
    try:
        return _assemble(*_inflate(data[_PREFIX.size :]))
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        struct.error,
        zlib.error,
    ) as error:
        raise ModelFileError(f"{source} is not a valid model: {error}") from None


def from_bytes(data: bytes) -> Model:
    return parse(data, "the copied model").model


def read(path: str | os.PathLike[str]) -> Contents:
    with Path(path).open("rb") as file:
        start = file.read(len(MAGIC))
        return parse(start + file.read() if start == MAGIC else start, str(path))


def write(path: str | os.PathLike[str], data: bytes) -> None:
    """An earlier file stays whole until the new one is."""
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: there is no folder {path.parent}")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
