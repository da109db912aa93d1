"""Files past the limits are refused within a cap on memory and time, and no damage crashes a reader."""

import gzip
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.reading import read_path
from schemas import limits
from schemas.errors import ChaintreeError

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from crawlers.reading import read_path
from schemas.limits import LimitError
for path in sys.argv[1:]:
    try:
        print(path, sum(len(batch.reviews) for batch in read_path(path)), "reviews")
    except LimitError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_each_limit_refuses_under_a_cap(tmp_path):
    megabyte = gzip.compress(b"x" * limits.MEGABYTE)
    rows = gzip.compress((b"x" * 100_000 + b"\n") * 10)
    contents = {
        "line.csv.gz": (megabyte * 17, "a line longer"),
        "bomb.csv.gz": (gzip.compress(b"text\n") + rows * 2000, "times its size"),
        "blank.csv.gz": (gzip.compress(b"text\na\n") + gzip.compress(b"\n" * 2**20) * 2000, "times its size"),
        "blank.jsonl.gz": (
            gzip.compress(b'{"text": "a"}\n') + gzip.compress(b"\n" * 2**20) * 2000,
            "times its size",
        ),
        "page.html.gz": (megabyte * 40, "limit of 32 MB"),
        "cell.csv.gz": (gzip.compress(b"text\n") + megabyte * 5, "a cell is longer"),
        "field.jsonl.gz": (
            gzip.compress(b'{"text": "') + megabyte * 5 + gzip.compress(b'"}'),
            "a field is longer",
        ),
        "deep.jsonl": (b'{"text": ' + b"[" * 100_000, "nested deeper"),
        "wide.csv": (b"text" + b",x" * 100_000 + b"\na\n", "2,000 columns"),
        "token.csv.gz": (
            gzip.compress(b"text,title\n") + megabyte + gzip.compress(b",") + megabyte,
            "1 reviews",
        ),
    }
    for name, (content, _) in contents.items():
        (tmp_path / name).write_bytes(content)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (65 * limits.MEGABYTE))
    expected = {name: words for name, (_, words) in contents.items()} | {
        "far.xlsx": "cells",
        "bomb.xlsx": "unpacks",
    }

    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *expected], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for line, words in zip(done.stdout.splitlines(), expected.values(), strict=True):
        assert words in line


SEEDS = [
    b'id,vehicle,date,rating,year,text\n1,2004 Lexus IS,10/20/14 5:15 PM PDT,4/5,2004,"a, ""b"""\n',
    b"thread_id;id;parent_id;created;score;text;cut;stated_total\n1;2;0;1600000000;1.234,5;x;true;3\n",
    b'{"thread_id": 1, "id": "a", "created": "2020-01-01T00:00:00Z", "score": 1, "text": "x"}\n' * 2,
    b'{"text": "x", "rating": 4, "year": 2004, "date": 44000, "details": {"a": [1]}}\n' * 2,
    b'{"id": "a", "link_id": "t3_b", "parent_id": 7, "created_utc": 1, "body": "x", "score": 1}\n' * 2,
    b'{"id": 1, "title": "t", "comments": [{"id": 2, "body": "x", "replies": [{"text": "y", "parent": 1}]}]}',
    b'{"threads": [{"id": 1, "posts": [{"text": "x"}, {"id": 2, "text": "y"}]}, {"posts": []}], "n": {}}',
    b'{"columns": ["text", "date"], "data": [["x", "14. Mai 2020 um 10:15 Uhr"], ["y", "May 1, 2020 EST"]]}',
    b"<article>\n<id>ConversationInstances.owl#article1</id><datestamp>1</datestamp><htmltext></htmltext></article>",
]
DAMAGE = st.sampled_from(
    [
        *(bytes([byte]) for byte in b"\"'\r\n\t,;{}[]\\/:-.0 \0\xff"),
        b"",
        b"9" * 30,
        b"e999",
        b"\\ud800",
        b"null",
        b"[]",
        b"{}",
    ]
)


@settings(max_examples=400)
@given(
    st.sampled_from(SEEDS), st.lists(st.tuples(st.integers(0, 110), st.integers(0, 4), DAMAGE), max_size=4)
)
def test_damage_gives_records_or_a_message(tmp_path_factory, content, edits):
    for start, length, inserted in edits:
        content = content[:start] + inserted + content[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    with suppress(ChaintreeError):
        for batch in read_path(path):
            assert all(post.id and post.thread_id for post in batch.comments)
            assert all(review.rating is None or 0 <= review.rating <= 5 for review in batch.reviews)
