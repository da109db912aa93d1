"""The sizes past which input is refused. docs/limits.md lists them for users."""

from schemas.errors import ChaintreeError

MEGABYTE = 2**20

FILE_BYTES = 1024 * 1024 * MEGABYTE  # a file that is read as a stream, once unpacked
DOCUMENT_BYTES = 256 * MEGABYTE  # a file that is read whole: one JSON value, a text
WORKBOOK_BYTES = 512 * MEGABYTE  # once unpacked
WORKBOOK_CELLS = 30_000_000  # in the rectangle that holds a sheet's values
PAGE_BYTES = 32 * MEGABYTE
LINE_BYTES = 16 * MEGABYTE
FIELD_CHARACTERS = 4_000_000
ID_CHARACTERS = 500  # PostgreSQL cannot index much more
COLUMNS = 2_000
NESTING = 1_024  # of JSON

# Text packs to a tenth or so. A file may unpack to the first size, or to this multiple of its own.
FREELY_UNPACKED_BYTES = 64 * MEGABYTE
PACKING_RATIO = 200


class LimitError(ChaintreeError):
    pass


def unpacked_limit(packed_bytes: int) -> int:
    return max(FREELY_UNPACKED_BYTES, PACKING_RATIO * packed_bytes)


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"
