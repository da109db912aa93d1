from pathlib import Path

import pytest

from tests.invented import write_reviews, write_threads


@pytest.mark.parametrize(
    "command",
    [
        "opinions reviews.csv -o ./reviews.csv",
        "tag reviews.csv -o reviews.csv",
        "rank threads.jsonl -o threads.jsonl",
        "digest threads.jsonl -o threads.jsonl",
        "train ranker threads.jsonl -o threads.jsonl",
        "export reviews --format csv -o workspace/chaintree.db",
    ],
)
def test_the_output_never_replaces_the_input_or_a_database(chaintree, command):
    write_threads(Path("threads.jsonl"), 2)
    chaintree("import", write_reviews(Path("reviews.csv"), 2))
    target = Path(command.split()[-1])
    before = target.read_bytes()
    result = chaintree(*command.split())
    assert "Name another file" in result.stderr
    assert target.read_bytes() == before
