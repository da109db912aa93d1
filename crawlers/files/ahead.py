"""Unpacking and parsing a large table in a second process, while this one makes records of its rows."""

import marshal
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from crawlers.files.grid import Chunk
from crawlers.files.tables import Table, read_table
from schemas.records import Rejected

WORTH_BYTES = 4 * 2**20  # a smaller file is read before a process has started


def chunks_ahead(table: Table) -> Iterator[Chunk]:
    """The same as `table.chunks()`."""
    is_stream = table.format in ("delimited", "json lines")
    if not is_stream or table.path.stat().st_size < WORTH_BYTES or os.cpu_count() == 1:
        yield from table.chunks()
        return
    command, count = [sys.executable, "-P", "-m", __name__], 0
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        try:
            marshal.dump((str(table.path), table.expected, table.encoding), child.stdin)
            child.stdin.close()
            while size := int.from_bytes(child.stdout.read(8)):
                lines, columns, rejected, mark = marshal.loads(child.stdout.read(size))
                count += 1
                yield Chunk(lines, columns, list(map(Rejected._make, rejected)), mark)
            if child.wait() == 0:
                return
        except (EOFError, BrokenPipeError):
            pass
        finally:
            child.kill()
    # Whatever stopped the child is met again here, where it can be explained.
    yield from islice(table.chunks(), count, None)


def main() -> None:
    # Under PYTHONUNBUFFERED, sys.stdout drops the rest of a write that a signal, such as Ctrl-Z, cuts short.
    with open(sys.stdout.fileno(), "wb") as parent:
        for chunk in read_table(*marshal.load(sys.stdin.buffer)).chunks():
            parts: Any = chunk.lines, chunk.columns, list(map(tuple, chunk.rejected)), chunk.decimal_mark
            message = marshal.dumps(parts, 2)  # later versions spend time looking for repeats
            parent.writelines((len(message).to_bytes(8), message))
            parent.flush()


if __name__ == "__main__":
    main()
