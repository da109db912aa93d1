"""A file's bytes, unpacked as a stream and within the limits."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import closing
from io import BufferedIOBase, BufferedReader
from pathlib import Path

from crawlers.files.options import FileError
from schemas import limits
from schemas.limits import LimitError, megabytes

PACKED_SUFFIXES = (".gz", ".zst", ".bz2", ".xz")
_BLOCK_BYTES = 2**18


def plain_name(path: Path) -> Path:
    """The file's name without .gz and the like."""
    return Path(path.stem if path.suffix.lower() in PACKED_SUFFIXES else path.name)


def _unpacked(file: BufferedReader) -> tuple[BufferedIOBase, type[Exception]]:
    """The stream, and what it raises on damage."""
    start = file.peek(10)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file), zlib.error
    if start.startswith(b"\x28\xb5\x2f\xfd"):
        from backports import zstd

        # Reddit's dumps are packed with the largest window there is.
        return zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: 31}), zstd.ZstdError
    if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
        return bz2.BZ2File(file), OSError
    if start.startswith(b"\xfd7zXZ\x00"):
        return lzma.LZMAFile(file), lzma.LZMAError
    return file, OSError


def unreadable(path: Path, error: OSError) -> FileError:
    if isinstance(error, FileNotFoundError):
        return FileError(f"There is no file {path}. Check the path.")
    return FileError(f"Cannot read {path}: {error.strerror}. Name a file that you may read.")


def read_blocks(path: Path, limit: int = limits.FILE_BYTES) -> Iterator[bytes]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None
    too_large = f"{path} is larger than the limit of {megabytes(limit)}. Split it into smaller files."
    with file:
        stream, damage = _unpacked(file)
        size = path.stat().st_size
        if size > limit:
            raise LimitError(too_large)
        total = 0
        waiting: list[bytes] = []
        try:
            while block := stream.read(_BLOCK_BYTES):
                total += len(block)
                if total > limit:
                    raise LimitError(too_large)
                if stream is not file and total > limits.unpacked_limit(file.tell()):
                    raise LimitError(
                        f"{path} unpacks to more than the limit of {limits.PACKING_RATIO} times its size. "
                        "If it is sound, unpack it yourself."
                    )
                # Parsing is far slower than unpacking, so what may be a bomb is first unpacked to the limit.
                waiting.append(block)
                if (
                    stream is file
                    or total > limits.FREELY_UNPACKED_BYTES + _BLOCK_BYTES
                    or not _is_repetitive(block)
                ):
                    yield from waiting
                    waiting.clear()
            yield from waiting
        except (damage, OSError, EOFError) as error:
            raise FileError(f"{path} is damaged or cut short ({error}). Get a whole copy of it.") from None


def _is_repetitive(block: bytes) -> bool:
    return len(zlib.compress(block[-2048:], 1)) < 200


def read_start(path: Path) -> bytes:
    with closing(read_blocks(path)) as blocks:  # type: ignore[type-var]
        return next(blocks, b"")


def read_bytes(path: Path, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    return b"".join(read_blocks(path, limit))
