"""After any edits, with runs in between, a workspace ends as a build from nothing does."""

import contextlib
import random
import shutil
import sqlite3

import pytest

from pipeline.gathering.importing import import_paths
from pipeline.plan.step import MODELS
from pipeline.running import Runner
from pipeline.stages import STAGES
from pipeline.workspace import Workspace
from tests.invented import PARTS, WORDS, write_reviews, write_threads
from tests.workspaces import configure, outcome


def add_rows(root, draw):
    seed, count = draw.randrange(1, 1000), draw.randrange(1, 15)
    files = [
        write_reviews(root / f"{seed}.csv", count, seed),
        write_threads(root / f"{seed}.jsonl", count, seed),
    ]
    import_paths(Workspace(root), [draw.choice(files)])


def edit_a_row(root, draw):
    table, change = draw.choice(
        [
            ("reviews", "text = text || ' Awful brakes.'"),
            ("reviews", "rating = 1, year = 2001"),
            ("comments", "score = 99"),
            ("comments", "text = 'Rewritten.', author = 'poster99'"),
            ("threads", "title = 'Retitled'"),
        ]
    )
    with contextlib.closing(sqlite3.connect(root / "chaintree.db")) as connection, connection:
        connection.execute(f"UPDATE {table} SET {change} WHERE rowid = ?", [draw.randrange(1, 50)])


def change_settings(root, draw):
    vocabulary = (MODELS / "opinions-vocabulary.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    dropped = draw.choice(PARTS)
    kept = [vocabulary[0], *(line for line in vocabulary[1:] if not line.startswith(dropped))]
    (root / "terms.csv").write_text("".join(kept), encoding="utf-8")
    choices = [
        f"[clean]\nswap = {draw.choice(WORDS + PARTS)} => thing\n",
        f"[labels]\ngood_votes = {draw.randrange(3, 7)}\n",
        "[opinions]\nvocabulary = terms.csv\n",
    ]
    configure(root, "".join(draw.sample(choices, draw.randrange(1, 4))))


def harm_a_file(root, draw):
    files = sorted(path for top in ("artifacts", "reports", "cache") for path in (root / top).rglob("*.*"))
    for path in draw.sample([path for path in files if path.is_file()], 4):
        path.unlink() if draw.random() < 0.5 else path.write_bytes(path.read_bytes()[:-3])


def forget_an_author(root, draw):
    with Workspace(root).store() as store:
        store.forget(author=f"poster{draw.randrange(40):02}")


def rerun_a_stage(root, draw):
    Runner(Workspace(root)).rerun(draw.choice(STAGES), only=True)


EDITS = [add_rows, edit_a_row, change_settings, harm_a_file, forget_an_author, rerun_a_stage]


@pytest.mark.parametrize("seed", range(3))
def test_edits_end_as_a_build_from_nothing(built, tmp_path, seed):
    draw = random.Random(seed)
    for edit in draw.sample(EDITS * 2, 8):
        edit(built, draw)
        if draw.random() < 0.5:
            Runner(Workspace(built)).run()
    Runner(Workspace(built), retrain=True).run()

    anew = tmp_path / "anew"
    shutil.copytree(built, anew, ignore=shutil.ignore_patterns("artifacts", "reports", "cache"))
    Runner(Workspace(anew)).run()
    assert outcome(built) == outcome(anew)
