"""Features of a token and its neighbours, worked out once a word type and gathered by offset.

A template such as "lower[-1] tag[0]" names attributes at offsets. Each combination of their values that
training saw is one feature, so a token has at most one feature for each template.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
import orjson
from scipy import sparse

from pipeline.text import lookup
from pipeline.text.tokens import bounds_of

# The first codes of every vocabulary: no value (or one never seen), then the two sides of a sentence.
_RESERVED = ("", "<start>", "<end>")
_PART = re.compile(r"(\w+)\[([+-]?\d+)\]")


class Attribute(NamedTuple):
    """Token t has the value `values[ids[t]]`; None means that it has none."""

    values: Sequence[str | None]
    ids: np.ndarray


Attributes = Mapping[str, Attribute]
Template = list[tuple[str, int]]


def parse_template(template: str) -> Template:
    matches = [_PART.fullmatch(part) for part in template.split()]
    if not matches or not all(matches):
        raise ValueError(f"the template {template!r} is not of the form 'lower[-1] lower[0]'")
    return [(match[1], int(match[2])) for match in matches if match]


class _Windows:
    """The codes of some tokens' attributes, at any offset."""

    def __init__(
        self, vocabularies: Mapping[str, Mapping[str, int]], attributes: Attributes, bounds: np.ndarray
    ) -> None:
        self.attributes = attributes
        self.size = int(bounds[-1])
        self.radix = {name: len(vocabulary) + len(_RESERVED) for name, vocabulary in vocabularies.items()}
        self.type_codes = {}  # for each type, then for the start and the end of a sentence
        for name, vocabulary in vocabularies.items():
            codes = map(vocabulary.get, attributes[name].values, repeat(0))  # type: ignore[arg-type]
            self.type_codes[name] = np.append(np.fromiter(codes, np.int64), [1, 2])
        self._bounds = bounds
        self._keys = np.zeros(self.size, np.int64)
        self._neighbours: dict[tuple[int, int, int], np.ndarray] = {}

    def source(self, name: str, offset: int) -> tuple[int, int, int]:
        """Equal for attributes that describe the same types at the same offset."""
        values, ids = self.attributes[name]
        return id(ids), len(values), offset

    def types(self, name: str, offset: int) -> np.ndarray:
        source = self.source(name, offset)
        if source not in self._neighbours:
            values, ids = self.attributes[name]
            outside = len(values) + (offset > 0)
            self._neighbours[source] = lookup.shift(np.array(ids, np.int32), self._bounds, offset, outside)
        return self._neighbours[source]

    def keys(self, template: Template) -> np.ndarray:
        """Each token's combination of codes as one number. The next call overwrites the result."""
        for place, (name, offset) in enumerate(template):
            radix = self.radix[name] if place else 0
            lookup.append_digit(self._keys, radix, self.type_codes[name], self.types(name, offset))
        return self._keys


class FeatureIndex:
    """Numbers the features of a set of templates, and finds them in new text."""

    def __init__(
        self, templates: Sequence[str], values: Mapping[str, list[str]], features: Sequence[np.ndarray]
    ) -> None:
        """`features[t][part, f]` is the code that feature f of template t needs in that part."""
        self.templates = list(templates)
        self._parts = [parse_template(template) for template in templates]
        self._values = dict(values)
        self._vocabularies = _vocabularies(values)
        self._features = list(features)
        self._firsts = bounds_of([codes.shape[1] for codes in features])
        self._tables = [
            lookup.build_table(self._join(parts, list(codes)), first)
            for parts, codes, first in zip(self._parts, features, self._firsts, strict=False)
        ]

    @classmethod
    def fit(
        cls, templates: Sequence[str], attributes: Attributes, bounds: np.ndarray, min_count: int = 1
    ) -> "FeatureIndex":
        """Index the features that occur at least `min_count` times in these sentences."""
        parsed = [parse_template(template) for template in templates]
        names = dict.fromkeys(name for parts in parsed for name, _ in parts)
        values = {name: sorted({v for v in attributes[name].values if v is not None}) for name in names}
        windows = _Windows(_vocabularies(values), attributes, np.array(bounds, np.int64))
        features = []
        for parts in parsed:
            radices = [windows.radix[name] for name, _ in parts]
            if math.prod(radices) >= 2**63:
                raise ValueError(f"{parts} joins too many attributes with large vocabularies")
            keys, counts = np.unique(windows.keys(parts), return_counts=True)
            codes = np.array(np.unravel_index(keys[counts >= min_count], radices), np.int32)
            features.append(codes[:, codes.all(axis=0)])
        return cls(templates, values, features)

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def matrix(self, attributes: Attributes, bounds: np.ndarray) -> sparse.csr_array:
        """A row of ones for each token, a column for each feature."""
        windows = _Windows(self._vocabularies, attributes, np.array(bounds, np.int64))
        found = np.ascontiguousarray(self._find(range(len(self._parts)), windows).T)
        present = found >= 0
        columns, rows = found[present], bounds_of(present.sum(axis=1))
        rows = rows.astype(np.int32) if rows[-1] < 2**31 else rows
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, rows), (windows.size, len(self)))

    def scores(self, attributes: Attributes, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`matrix(...) @ weights`, with the templates that look at one token summed once a type."""
        windows = _Windows(self._vocabularies, attributes, np.array(bounds, np.int64))
        weights = np.ascontiguousarray(weights, np.float32)
        if len(weights) != len(self):
            raise ValueError(f"there are {len(self)} features but {len(weights)} rows of weights")
        by_type: dict[tuple[int, int, int], list[int]] = {}
        by_token = []
        for template, parts in enumerate(self._parts):
            if len({windows.source(*part) for part in parts}) == 1:
                by_type.setdefault(windows.source(*parts[0]), []).append(template)
            else:
                by_token.append(template)

        firsts = bounds_of([n_types + 2 for _, n_types, _ in by_type]).tolist()
        sums = np.zeros((firsts[-1], weights.shape[1]), np.float32)
        places = np.empty((len(by_type), windows.size), np.int32)
        for group, templates in enumerate(by_type.values()):
            first, last = firsts[group : group + 2]
            rows = np.empty((len(templates), last - first), np.int32)
            for row, template in zip(rows, templates, strict=True):
                parts = self._parts[template]
                keys = self._join(parts, [windows.type_codes[name] for name, _ in parts])
                lookup.find(row, self._tables[template], keys)
            lookup.add_rows(sums[first:last], rows, weights)
            np.add(windows.types(*parts[0]), first, out=places[group])
        scores = np.zeros((windows.size, weights.shape[1]), np.float32)
        lookup.add_rows(scores, places, sums)
        lookup.add_rows(scores, self._find(by_token, windows), weights)
        return scores

    def names(self) -> list[str]:
        names = []
        for template, parts, codes in zip(self.templates, self._parts, self._features, strict=True):
            columns = [
                np.array([*_RESERVED, *self._values[name]], dtype=object)[row]
                for (name, _), row in zip(parts, codes, strict=True)
            ]
            names += [f"{template}={' '.join(values)}" for values in zip(*columns, strict=True)]
        return names

    def select(self, mask: np.ndarray) -> "FeatureIndex":
        """The features where `mask` is true, in the same order, without the values that none uses."""
        kept = np.split(np.asarray(mask, bool), self._firsts[1:-1])
        features = [codes[:, keep] for codes, keep in zip(self._features, kept, strict=True)]
        values = {}
        for name, old in self._values.items():
            rows = [
                row
                for parts, codes in zip(self._parts, features, strict=True)
                for (part, _), row in zip(parts, codes, strict=True)
                if part == name
            ]
            used = np.unique(np.concatenate([np.arange(len(_RESERVED)), *rows]))
            values[name] = [old[code - len(_RESERVED)] for code in used[len(_RESERVED) :].tolist()]
            for row in rows:
                row[:] = np.searchsorted(used, row)
        return FeatureIndex(self.templates, values, features)

    def to_arrays(self) -> dict[str, np.ndarray]:
        header = orjson.dumps({"templates": self.templates, "values": self._values})
        return {
            "index_header": np.frombuffer(header, np.uint8),
            "index_sizes": np.diff(self._firsts),
            "index_codes": np.concatenate([codes.ravel() for codes in self._features]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "FeatureIndex":
        header = orjson.loads(arrays["index_header"].tobytes())
        widths = np.array([len(template.split()) for template in header["templates"]])
        blocks = np.split(arrays["index_codes"], np.cumsum(widths * arrays["index_sizes"])[:-1])
        features = [block.reshape(width, -1) for block, width in zip(blocks, widths, strict=True)]
        return cls(header["templates"], header["values"], features)

    def _join(self, parts: Template, codes: list[np.ndarray]) -> np.ndarray:
        """Each combination of codes as one number, as in `_Windows.keys`."""
        radices = [len(self._values[name]) + len(_RESERVED) for name, _ in parts]
        return np.asarray(np.ravel_multi_index(codes, radices), np.int64)

    def _find(self, templates: Sequence[int], windows: _Windows) -> np.ndarray:
        """For each of these templates and each token, its feature or -1."""
        found = np.empty((len(templates), windows.size), np.int32)
        for row, template in zip(found, templates, strict=True):
            lookup.find(row, self._tables[template], windows.keys(self._parts[template]))
        return found


def _vocabularies(values: Mapping[str, Iterable[str]]) -> dict[str, dict[str, int]]:
    return {name: {v: code for code, v in enumerate(known, len(_RESERVED))} for name, known in values.items()}
