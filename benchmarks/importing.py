"""Importing a thread file, beside json.loads and sqlite3.executemany. Both are timed as whole processes.

python -m benchmarks.importing [--repeats N] [--copies N] [--database EMPTY_POSTGRESQL_URL]
"""

import argparse
import gzip
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import CHAINTREE, SHARED, Usage, run_process

THREADS = SHARED / "data/threads/reddit-college.jsonl.gz"
REVIEWS = SHARED / "data/reviews/opinrank-cars.csv.gz"

# The least that stores the rows: no index, no check, no parsing of dates.
PLAIN = """
import gzip, json, sqlite3, sys
names = "thread_id", "id", "parent_id", "author", "created", "title", "text", "score"
with gzip.open(sys.argv[1], "rt", encoding="utf-8") as lines, sqlite3.connect(sys.argv[2]) as database:
    database.execute(f"CREATE TABLE comments {names}")
    rows = (tuple(map(json.loads(line).get, names)) for line in lines)
    database.executemany("INSERT INTO comments VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
"""


def show(name: str, runs: list[Usage]) -> float:
    seconds = statistics.median(run.seconds for run in runs)
    print(f"{name:<44}{seconds:7.2f} s{max(run.megabytes for run in runs):7.0f} MB", flush=True)
    return seconds


def write_copies(path: Path, copies: int) -> None:
    with gzip.open(path, "wb", compresslevel=1) as larger:
        for copy in range(copies):
            with gzip.open(THREADS) as lines:
                larger.writelines(line.replace(b'id": "', b'id": "%d-' % copy) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--copies", type=int, default=4, help="size of the large file; 0 leaves it out")
    parser.add_argument("--database", help="an empty PostgreSQL database, which is left filled")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def imported(path: Path, workspace: object, *more: str) -> Usage:
            return run_process(CHAINTREE, "import", path, "--workspace", folder / str(workspace), *more)

        pairs = [
            (run_process(sys.executable, "-c", PLAIN, THREADS, folder / f"{n}.db"), imported(THREADS, n))
            for n in range(options.repeats)
        ]
        theirs = show("json.loads and executemany", [plain for plain, _ in pairs])
        ours = show("chaintree import", [usage for _, usage in pairs])
        print(f"{'ratio':<44}{ours / theirs:7.2f}")
        show("the same file again", [imported(THREADS, 0)])
        show("the reviews", [imported(REVIEWS, 0)])
        if options.copies:
            write_copies(folder / "large.jsonl.gz", options.copies)
            show(f"{options.copies} times the threads", [imported(folder / "large.jsonl.gz", "large")])
        if options.database:
            show(
                "the threads, into PostgreSQL", [imported(THREADS, "server", "--database", options.database)]
            )


if __name__ == "__main__":
    main()
