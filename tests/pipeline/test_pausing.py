"""Ctrl-Z cuts a write to a full pipe short, and an unbuffered stream would drop the rest."""

import json
import marshal
import os
import select
import signal
import subprocess
import sys

import pytest

from tests.workspaces import CHAINTREE

TEXT = "Smooth ride. " * 50_000  # more than a pipe holds


def output_across_a_pause(command, given=b""):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, env=os.environ | {"PYTHONUNBUFFERED": "1"}, **pipes) as process:
        process.stdin.write(given)
        process.stdin.close()
        start = process.stdout.read(8)
        select.select([process.stdout], [], [])
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        return start + process.stdout.readall()


@pytest.fixture
def reviews(tmp_path):
    (tmp_path / "reviews.csv").write_text(f"text\n{TEXT}!\n", encoding="utf-8")
    return tmp_path / "reviews.csv"


def test_an_export_is_whole(chaintree, reviews):
    chaintree("import", reviews)
    row = json.loads(output_across_a_pause([CHAINTREE, "export", "reviews", "--format", "jsonl"]))
    assert row["text"] == f"{TEXT}!"


def test_the_rows_from_a_second_process_are_whole(reviews):
    command = [sys.executable, "-m", "crawlers.files.ahead"]
    message = output_across_a_pause(command, marshal.dumps((str(reviews), ["text"], None)))
    assert list(marshal.loads(message[8:])[1]["text"]) == [f"{TEXT}!"]
