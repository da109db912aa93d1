import gzip

import pytest

from crawlers.files import ahead
from crawlers.files.options import FileError
from crawlers.files.tables import Table, read_table

ROWS = {
    "a.csv": "text,rating\n" + "".join(f"Très {n},4,{'' if n % 900 else 'stray'}\n" for n in range(2500)),
    "a.jsonl": '{"text": "\\ud83d", "by": {"name": [1.5]}}\n{broken\n' + '{"text": "x"}\n' * 2500,
}


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(ahead, "WORTH_BYTES", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 2)


@pytest.mark.parametrize("name", ROWS)
def test_the_second_process_reads_what_the_first_would(tmp_path, monkeypatch, name):
    (tmp_path / name).write_bytes(ROWS[name].encode("utf-16"))
    table = read_table(tmp_path / name, ["text"])
    expected = list(table.chunks())
    monkeypatch.delattr(Table, "chunks")
    assert list(ahead.chunks_ahead(table)) == expected
    assert expected[0].rejected


def test_its_failure_is_explained_and_repeats_no_row(tmp_path):
    rows = "".join(f"{number} {hash(number / 7)}\n" for number in range(60_000))
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(f"text\n{rows}".encode(), 1)[:-20])
    lines = []
    with pytest.raises(FileError, match="cut short"):
        for chunk in ahead.chunks_ahead(read_table(tmp_path / "a.csv.gz", ["text"])):
            lines += chunk.lines
    assert len(lines) > 1000
    assert lines == list(range(2, len(lines) + 2))
