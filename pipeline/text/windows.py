"""Features of a token and its neighbours, worked out once a word type and gathered by offset.

A template such as "lower[-1] tag[0]" names attributes at offsets. Each combination of their values that
training saw is one feature, so a token has at most one feature for each template.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import orjson

from pipeline.text import lookup
from pipeline.text.strings import Strings
from pipeline.text.tokens import bounds_of

if TYPE_CHECKING:
    from scipy import sparse

# The first codes of every vocabulary: no value (or one never seen), then the two sides of a sentence.
_RESERVED = ("", "<start>", "<end>")
_SIDES = np.array([1, 2], np.int32)
_BLOCK = 32_768  # tokens, whose scores stay in the processor's cache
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


def blocks(bounds: np.ndarray) -> list[np.ndarray]:
    """The bounds of a few sentences at a time, which between them hold every token."""
    marks = [*range(bounds[0], bounds[-1], _BLOCK), bounds[-1]]
    cuts = sorted(set(np.searchsorted(bounds, marks).tolist()))
    return [bounds[first : last + 1] for first, last in pairwise(cuts)]


class _Vocabulary:
    """Numbers the values of one attribute, after the reserved codes."""

    def __init__(self, values: list[str]) -> None:
        self.values, self.radix = values, len(values) + len(_RESERVED)

    @cached_property
    def _by_value(self) -> dict[str | None, int]:
        return dict(zip(self.values, range(len(_RESERVED), self.radix), strict=True))

    @cached_property
    def _strings(self) -> Strings:
        return Strings.of(self.values)

    def codes(self, values: Sequence[str | None]) -> np.ndarray:
        """For each value, then for the start and the end of a sentence."""
        if isinstance(values, Strings):
            places = self._strings.places(values)
            codes = (places + len(_RESERVED)) * (places >= 0)
        else:
            codes = np.fromiter(map(self._by_value.get, values, repeat(0)), np.int32, len(values))
        return np.concatenate([codes, _SIDES])


def _type_codes(vocabularies: Mapping[str, _Vocabulary], attributes: Attributes) -> dict[str, np.ndarray]:
    return {name: vocabulary.codes(attributes[name].values) for name, vocabulary in vocabularies.items()}


def _source(attributes: Attributes, name: str, offset: int) -> tuple[int, int, int]:
    """Equal for attributes that describe the same types at the same offset."""
    values, ids = attributes[name]
    return id(ids), len(values), offset


class _Windows:
    """The codes of the tokens of consecutive sentences, at any offset."""

    def __init__(
        self,
        vocabularies: Mapping[str, _Vocabulary],
        attributes: Attributes,
        bounds: np.ndarray,
        type_codes: Mapping[str, np.ndarray] | None = None,
        only: np.ndarray | None = None,
    ) -> None:
        self.size = int(bounds[-1] - bounds[0]) if only is None else len(only)
        self._only = slice(None) if only is None else only
        self._vocabularies, self._attributes = vocabularies, attributes
        self._type_codes = type_codes or _type_codes(vocabularies, attributes)
        self._span, self._bounds = slice(bounds[0], bounds[-1]), np.array(bounds, np.int64) - bounds[0]
        self._keys = np.zeros(self.size, np.int64)
        self._neighbours: dict[tuple[int, int, int], np.ndarray] = {}

    def types(self, name: str, offset: int) -> np.ndarray:
        source = _source(self._attributes, name, offset)
        if source not in self._neighbours:
            values, ids = self._attributes[name]
            ids, outside = np.ascontiguousarray(ids[self._span], np.int32), len(values) + (offset > 0)
            shifted = lookup.shift(ids, self._bounds, offset, outside) if offset else ids
            self._neighbours[source] = shifted[self._only]
        return self._neighbours[source]

    def keys(self, template: Template) -> np.ndarray:
        """Each token's combination of codes as one number. The next call overwrites the result."""
        for place, (name, offset) in enumerate(template):
            radix = self._vocabularies[name].radix if place else 0
            lookup.append_digit(self._keys, radix, self._type_codes[name], self.types(name, offset))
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
            lookup.build_table(self._join(parts, list(codes)), first, self._n_keys(parts))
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
        vocabularies = _vocabularies(values)
        windows = _Windows(vocabularies, attributes, bounds)
        features = []
        for parts in parsed:
            radices = [vocabularies[name].radix for name, _ in parts]
            if math.prod(radices) >= 2**63:
                raise ValueError(f"{parts} joins too many attributes with large vocabularies")
            keys, counts = np.unique(windows.keys(parts), return_counts=True)
            codes = np.array(np.unravel_index(keys[counts >= min_count], radices), np.int32)
            features.append(codes[:, codes.all(axis=0)])
        return cls(templates, values, features)

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def matrix(self, attributes: Attributes, bounds: np.ndarray) -> "sparse.csr_array":
        """A row of ones for each token, a column for each feature."""
        from scipy import sparse  # only training needs it

        windows = _Windows(self._vocabularies, attributes, bounds)
        found = np.ascontiguousarray(self._find(range(len(self._parts)), windows).T)
        present = found >= 0
        columns, rows = found[present], bounds_of(present.sum(axis=1))
        rows = rows.astype(np.int32) if rows[-1] < 2**31 else rows
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, rows), (windows.size, len(self)))

    def scores(self, attributes: Attributes, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`matrix(...) @ weights`"""
        scorer = WindowScorer(self, attributes, np.ascontiguousarray(weights, np.float32))
        scores = np.empty((bounds[-1] - bounds[0], weights.shape[1]), np.float32)
        for block in blocks(bounds):
            part = scorer.singles(block)
            scorer.add_combinations(part, block)
            scores[block[0] - bounds[0] : block[-1] - bounds[0]] = part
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

    def _n_keys(self, parts: Template) -> int:
        return math.prod(self._vocabularies[name].radix for name, _ in parts)

    def _join(self, parts: Template, codes: list[np.ndarray]) -> np.ndarray:
        """Each combination of codes as one number, as in `_Windows.keys`."""
        keys = np.asarray(codes[0], np.int64)
        for (name, _), digits in zip(parts[1:], codes[1:], strict=True):
            keys = keys * self._vocabularies[name].radix + digits
        return np.ascontiguousarray(keys)

    def _find(self, templates: Sequence[int], windows: _Windows) -> np.ndarray:
        """For each of these templates and each token, its feature or -1."""
        found = np.empty((len(templates), windows.size), np.int32)
        for row, template in zip(found, templates, strict=True):
            lookup.find(row, self._tables[template], windows.keys(self._parts[template]))
        return found


class WindowScorer:
    """`FeatureIndex.scores` in two parts, for any stretch of the sentence bounds."""

    def __init__(
        self, index: FeatureIndex, attributes: Attributes, weights: np.ndarray | lookup.SparseRows
    ) -> None:
        n_rows, width = weights.shape
        if n_rows != len(index):
            raise ValueError(f"there are {len(index)} features but {n_rows} rows of weights")
        by_type: dict[tuple[int, int, int], list[int]] = {}
        self._combinations = []
        for template, parts in enumerate(index._parts):
            if len({_source(attributes, *part) for part in parts}) == 1:
                by_type.setdefault(_source(attributes, *parts[0]), []).append(template)
            else:
                self._combinations.append(template)

        type_codes = _type_codes(index._vocabularies, attributes)
        self._index, self._weights = index, weights
        self._windows = partial(_Windows, index._vocabularies, attributes, type_codes=type_codes)
        self._sources = [index._parts[templates[0]][0] for templates in by_type.values()]
        self._firsts = bounds_of([n_types + 2 for _, n_types, _ in by_type]).tolist()
        self._sums = np.zeros((self._firsts[-1], width), np.float32)
        for templates, (first, last) in zip(by_type.values(), pairwise(self._firsts), strict=True):
            rows = np.empty((len(templates), last - first), np.int32)
            for row, template in zip(rows, templates, strict=True):
                parts = index._parts[template]
                keys = index._join(parts, [type_codes[name] for name, _ in parts])
                lookup.find(row, index._tables[template], keys)
            lookup.add_rows(self._sums[first:last], rows, weights)

    def singles(self, bounds: np.ndarray) -> np.ndarray:
        """The scores from the templates that look at one token, which were summed once a type."""
        windows = self._windows(bounds)
        places = np.empty((len(self._sources), windows.size), np.int32)
        for row, source, first in zip(places, self._sources, self._firsts, strict=False):
            np.add(windows.types(*source), first, out=row)
        scores = np.zeros((windows.size, self._sums.shape[1]), np.float32)
        lookup.add_rows(scores, places, self._sums)
        return scores

    def add_combinations(
        self, scores: np.ndarray, bounds: np.ndarray, only: np.ndarray | None = None
    ) -> None:
        """Adds the other templates. `scores` has a row for each token of the stretch, or of `only` in it."""
        rows = self._index._find(self._combinations, self._windows(bounds, only=only))
        lookup.add_rows(scores, rows, self._weights)


def _vocabularies(values: Mapping[str, list[str]]) -> dict[str, _Vocabulary]:
    return {name: _Vocabulary(known) for name, known in values.items()}
