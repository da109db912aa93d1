"""`str.split` for large texts: numbers the runs of non-space characters without making a string of each."""

from typing import NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.text import hashing

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])  # U+3000 is the last space


class Chunks(NamedTuple):
    distinct: list[str]  # in order of first sight
    ids: np.ndarray
    starts: np.ndarray
    breaks: np.ndarray  # line breaks before each chunk: 0, 1, or 2 for more


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def find_chunks(text: str) -> Chunks:
    codes = code_points(text)
    starts, ends, hashes, breaks = _scan(codes, _IS_SPACE)
    ids, firsts = _number(codes, starts, ends, hashes)
    spans = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
    return Chunks([text[start:end] for start, end in spans], ids, starts, breaks)


def expand_chunks(
    chunks: Chunks, piece_bounds: np.ndarray, piece_ids: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The id, start and line breaks of every piece, where chunk c is cut into
    piece_ids[piece_bounds[c]:piece_bounds[c + 1]]. A piece inside a chunk has -1 breaks."""
    return _expand(chunks.ids, chunks.starts, chunks.breaks, piece_bounds, piece_ids, lengths)


@kernel(includes=(hashing,))
def _scan(codes: np.ndarray, is_space: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    most = len(codes) // 2 + 1
    starts, ends, hashes = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    breaks = np.empty(most, np.int8)
    count = place = lines = 0
    while place < len(codes):
        start, hashed = place, hashing.START
        while place < len(codes) and (codes[place] >= len(is_space) or not is_space[codes[place]]):
            hashed = hashing.mix(hashed, codes[place])
            place += 1
        if place > start:
            starts[count], ends[count], hashes[count], breaks[count] = start, place, hashed, min(lines, 2)
            count += 1
            lines = 0
        if place < len(codes):
            lines += codes[place] == 13 or (codes[place] == 10 and (place == 0 or codes[place - 1] != 13))
        place += 1
    return starts[:count], ends[:count], hashes[:count], breaks[:count]


@kernel
def _number(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, hashes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An id for each chunk, and the first chunk with each id, through an open-addressed table."""
    size = 16
    while size < len(starts) + len(starts) // 4 + 1:
        size *= 2
    table = np.full(size, -1, np.int32)
    ids = np.empty(len(starts), np.int32)
    firsts = np.empty(len(starts), np.int64)
    count = 0
    for chunk in range(len(starts)):
        length = ends[chunk] - starts[chunk]
        slot = hashes[chunk] & (size - 1)
        while table[slot] >= 0:
            known = firsts[table[slot]]
            if hashes[known] == hashes[chunk] and ends[known] - starts[known] == length:
                same = 0
                while same < length and codes[starts[known] + same] == codes[starts[chunk] + same]:
                    same += 1
                if same == length:
                    break
            slot = (slot + 1) & (size - 1)
        if table[slot] < 0:
            table[slot] = count
            firsts[count] = chunk
            count += 1
        ids[chunk] = table[slot]
    return ids, firsts[:count]


@kernel
def _expand(
    chunk_ids: np.ndarray,
    chunk_starts: np.ndarray,
    chunk_breaks: np.ndarray,
    piece_bounds: np.ndarray,
    piece_ids: np.ndarray,
    lengths: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    total = 0
    for chunk_id in chunk_ids:
        total += piece_bounds[chunk_id + 1] - piece_bounds[chunk_id]
    ids, starts, breaks = np.empty(total, np.int32), np.empty(total, np.int64), np.full(total, -1, np.int8)
    token = 0
    for chunk in range(len(chunk_ids)):
        start = chunk_starts[chunk]
        breaks[token] = chunk_breaks[chunk]
        for piece in range(piece_bounds[chunk_ids[chunk]], piece_bounds[chunk_ids[chunk] + 1]):
            ids[token], starts[token] = piece_ids[piece], start
            start += lengths[piece_ids[piece]]
            token += 1
    return ids, starts, breaks
