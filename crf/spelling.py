"""Feature dicts and lists, spelled out as attribute names and values.

A Python loop over features would take longer than training, so a kernel reads the usual cases in place,
through CPython's stable C API and holding the GIL. Any other node is first flattened by plain Python.
"""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numba import types

from crf.compiling import kernel
from crf.errors import InputError
from crf.vocabulary import SLACK, Names

MAX_NESTING = 32
_FIRST_ROOM = 2048  # attributes, which is enough for a long sentence

_address = types.intp
_external: Any = types.ExternalFunction
_dict_next = _external("PyDict_Next", types.intc(_address, _address, _address, _address))
_list_size = _external("PyList_Size", types.intp(_address))
_list_item = _external("PyList_GetItem", _address(_address, types.intp))
_new_type_reference = _external("PyObject_Type", _address(_address))
_release = _external("Py_DecRef", types.void(_address))
_utf8 = _external("PyUnicode_AsUTF8AndSize", _address(_address, _address))
_as_float = _external("PyFloat_AsDouble", types.float64(_address))
_error = _external("PyErr_Occurred", _address())
_clear_error = _external("PyErr_Clear", types.void())
_copy = _external("memcpy", _address(_address, _address, types.intp))

_DONE, _FULL, _UNUSUAL = range(3)
_NUMBERS = (float, bool, int, np.float64, np.float32, np.int64, np.int32, np.bool_)
_TYPES = np.array([id(kind) for kind in (dict, list, str, *_NUMBERS)], np.intp)


class Spelled(NamedTuple):
    names: Names
    values: np.ndarray
    ends: np.ndarray  # for each node, how many attributes there are up to and including its own


@kernel(allocates=False, inner=True)
def _type_of(value: int) -> int:
    kind = _new_type_reference(value)
    _release(kind)
    return kind


@kernel(allocates=False, inner=True)
def _is_number(kind: int, kinds: np.ndarray) -> bool:
    place = 3
    while place < len(kinds) and kinds[place] != kind:
        place += 1
    return place < len(kinds)


@kernel(allocates=False, gil=True)
def _spell(nodes: int, begin: int, kinds: np.ndarray, out: Spelled, cells: np.ndarray) -> tuple[int, int]:
    """Spells the list at address `nodes` from `begin` on. Returns where it stopped, and why."""
    a_dict, a_list, a_str = kinds[0], kinds[1], kinds[2]
    text, bounds = out.names
    text_at, room = np.intp(text.ctypes.data), len(text) - SLACK - 1
    cell = np.intp(cells.ctypes.data)  # the C API answers in cells: position, key, value and length
    count = out.ends[begin - 1] if begin else 0
    used = bounds[count]
    for index in range(begin, len(out.ends)):
        node = _list_item(nodes, index)
        kind = _type_of(node)
        if kind != a_dict and kind != a_list:
            return index, _UNUSUAL
        cells[0] = 0
        while True:
            if kind == a_dict:
                if not _dict_next(node, cell, cell + 8, cell + 16):
                    break
            elif cells[0] < _list_size(node):
                cells[1] = _list_item(node, cells[0])
                cells[0] += 1
            else:
                break
            source, number = _utf8(cells[1], cell + 24), 1.0
            if not source:
                _clear_error()
                return index, _UNUSUAL
            if used + cells[3] > room or count == len(out.values):
                return index, _FULL
            _copy(text_at + used, source, cells[3])
            used += cells[3]
            if kind == a_dict:
                value_kind = _type_of(cells[2])
                if value_kind != a_str and _is_number(value_kind, kinds):
                    number = _as_float(cells[2])
                    source = 0 if number == -1 and _error() else source
                elif value_kind == a_str:
                    source = _utf8(cells[2], cell + 24)
                    if source:
                        if used + cells[3] > room:
                            return index, _FULL
                        text[used] = ord(":")
                        _copy(text_at + used + 1, source, cells[3])
                        used += cells[3] + 1
                else:
                    source = 0
                if not source:
                    _clear_error()
                    return index, _UNUSUAL
            out.values[count] = number
            count += 1
            bounds[count] = used
        out.ends[index] = count
    return len(out.ends), _DONE


def _text(name: Any) -> str:
    if isinstance(name, bytes):
        return name.decode("utf-8", "backslashreplace")
    if not isinstance(name, str):
        advice = "; give a vector as a NumPy array" if isinstance(name, float | np.floating) else ""
        raise InputError(f"feature names must be strings, but one is {name!r:.60}{advice}")
    return str(name).encode("utf-8", "backslashreplace").decode()


def _entries(name: str, value: Any, depth: int) -> Iterator[tuple[str, float]]:
    """`name` is empty or ends with a colon."""
    if depth > MAX_NESTING:
        raise InputError(f"features are nested more than {MAX_NESTING} deep")
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _entries(f"{name}{_text(key)}:", inner, depth + 1)
    # A whole node of integers is more likely a list of ids than a vector, so it is refused.
    elif isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in ("fiub" if name else "f"):
        yield from ((f"{name}{i}", float(number)) for i, number in enumerate(value.tolist()))
    elif isinstance(value, list | tuple | set | frozenset):
        words = [_text(word) for word in value]
        yield from (
            (name + word, 1.0) for word in (words if isinstance(value, list | tuple) else sorted(words))
        )
    elif not name:
        raise InputError(f"expected a dict of features or a list of strings, but got {value!r:.60}")
    elif isinstance(value, str | bytes):
        yield name + _text(value), 1.0
    elif isinstance(value, Real | np.bool_ | Decimal):
        yield name[:-1], math.inf if isinstance(value, int) and abs(value) > 1e300 else float(value)
    else:
        raise InputError(
            f"feature {name[:-1]!r} is {value!r:.60}; give a number or a string, or leave it out"
        )


def flatten(node: Any) -> dict[str, float]:
    """Any node that python-crfsuite takes, as {attribute: value}. A vector gives name:0, name:1 and so on."""
    flat: dict[str, float] = {}
    for name, value in _entries("", node, 0):
        flat[name] = flat.get(name, 0.0) + value
    return flat


class NodeError(InputError):
    def __init__(self, problem: str, index: int) -> None:
        super().__init__(problem)
        self.index = index


class Speller:
    """Keeps its buffers from call to call, so each result lasts only until the next."""

    def __init__(self) -> None:
        self._make_room(_FIRST_ROOM)

    def _make_room(self, attributes: int) -> None:
        self._names = Names(np.empty(16 * attributes + SLACK, np.uint8), np.empty(attributes + 1, np.int64))
        self._names.bounds[0] = 0
        self._values = np.empty(attributes, np.float32)

    def spell(self, nodes: list[Any]) -> Spelled:
        """Unusual nodes in the list are replaced by their flat form."""
        ends, cells, index = np.empty(len(nodes), np.int64), np.zeros(4, np.int64), 0
        while True:
            index, reason = _spell(id(nodes), index, _TYPES, Spelled(self._names, self._values, ends), cells)
            if reason == _DONE:
                break
            if reason == _FULL:
                self._make_room(max(32 * len(nodes), 2 * len(self._values)))
                index = 0
                continue
            try:
                nodes[index] = flatten(nodes[index])
            except InputError as error:
                raise NodeError(str(error), index) from None
        count = ends[-1] if nodes else 0
        return Spelled(Names(self._names.text, self._names.bounds[: count + 1]), self._values[:count], ends)
