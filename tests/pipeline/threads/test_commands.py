import csv
import os
import subprocess
import sys

import orjson
import pytest

from tests.pipeline.threads.samples import discussion, voted_site, write_threads


def rows_of(result):
    assert result.exit_code == 0, result.output
    return [orjson.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def thread_file(tmp_path):
    return write_threads(tmp_path / "two.jsonl", voted_site(2, seed=5))


@pytest.mark.parametrize("order", ["probability", "merit"])
def test_rank_gives_each_comment_best_first_and_stores_nothing(chaintree, workspace, thread_file, order):
    rows = rows_of(chaintree("rank", thread_file, "--format", "jsonl", "--order", order))
    assert [row["thread_id"] for row in rows] == ["site5-0"] * 16 + ["site5-1"] * 16
    assert rows[:16] == sorted(rows[:16], key=lambda row: -row[order])
    assert all(
        row["reasons"] and isinstance(row["good"], bool) and 0 < row["probability"] < 1 for row in rows
    )
    assert not workspace.root.exists()
    assert len(rows_of(chaintree("rank", thread_file, "--format", "jsonl", "--top", 3))) == 6


def test_rank_needs_no_votes_dates_or_authors(chaintree, tmp_path):
    path = tmp_path / "bare.csv"
    path.write_text(
        "thread_id,id,parent_id,text\nt,t,,Why?\nt,a,t,Because.\nt,b,gone,\x1b[2JSo?\n", encoding="utf-8"
    )
    assert {row["id"] for row in rows_of(chaintree("rank", path, "--format", "jsonl"))} == {"a", "b"}
    printed = chaintree("rank", path, "--preset", "paper").stdout
    assert "Because." in printed
    assert "likely good" in printed
    assert "\x1b" not in printed


def test_rank_loads_no_training_library(thread_file):
    program = (
        "import sys; from pipeline.cli.main import chaintree; "
        "chaintree(sys.argv[1:], standalone_mode=False); "
        "print({'lightgbm', 'sklearn', 'sqlalchemy', 'luigi'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, "rank", thread_file, "--format", "jsonl"]
    printed = subprocess.run(command, capture_output=True, check=True, env=os.environ).stdout
    assert printed.splitlines()[-1] == b"set()"


def test_a_trained_ranker_is_scored_and_used(chaintree, tmp_path, thread_file):
    source, model = write_threads(tmp_path / "site.jsonl", voted_site(40)), tmp_path / "own.crf"
    assert chaintree("train", "ranker", source, "--adapt", "--trees", 60, "-o", model).stdout.strip() == str(
        model
    )
    own, shipped, *_ = rows_of(chaintree("evaluate", "ranker", source, "--model", model, "--format", "jsonl"))
    assert own["auc"] > 0.85 > shipped["auc"]
    young = rows_of(chaintree("evaluate", "ranker", source, "--first-minutes", 30, "--format", "jsonl"))[0]
    assert young["comments"] == 4 * young["threads"]
    best = rows_of(chaintree("rank", thread_file, "--model", model, "--format", "jsonl"))[0]
    assert "measured" in best["text"] or best["author"] == "sage"


def test_moderation_classes_are_learned(chaintree, tmp_path):
    def moderated(post):
        return post._replace(moderation="Funny" if "measured" in post.text else None)

    threads = [one._replace(comments=list(map(moderated, one.comments))) for one in voted_site(60)]
    source, model = write_threads(tmp_path / "news.jsonl", threads), tmp_path / "classes.crf"
    assert chaintree("train", "ranker", source, "--classes", "moderation", "-o", model).exit_code == 0
    rows = rows_of(chaintree("rank", source, "--model", model, "--format", "jsonl"))
    assert sum(
        row["class"] == ("funny" if "measured" in row["text"] else "none") for row in rows
    ) > 0.9 * len(rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank", "absent.jsonl"], "absent.jsonl"),
        (["rank", "two.jsonl", "--model", "absent.crf"], "no ranker at"),
        (["rank", "two.jsonl", "--model", "two.jsonl"], "not a CRF model"),
        (["train", "ranker"], "holds no threads"),
        (["train", "ranker", "unrated.jsonl", "--all-threads"], "Training takes"),
        (["train", "ranker", "two.jsonl", "--all-threads", "--classes", "moderation"], "is moderated"),
        (["evaluate", "ranker", "unrated.jsonl", "--all-threads"], "have votes"),
        (["experiment", "threads", "two.jsonl"], "enough rated threads"),
    ],
)
def test_a_failure_names_its_cause(chaintree, tmp_path, thread_file, arguments, message):
    write_threads(
        tmp_path / "unrated.jsonl", [discussion(("0", None, "a", 0, "Hi"), ("1", "0", "b", 1, "Hello"))]
    )
    result = chaintree(*arguments)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_grmm_files_have_a_block_for_each_thread(chaintree, tmp_path):
    first = discussion(
        ("0", None, "a", 0, "Q"), ("1", "0", "b", 1, "Oil, oil!", 9), ("2", "1", "a", 2, "No", 1)
    )
    second = discussion(("0", None, "a", 0, "Q"), ("1", "0", "b", 1, "Maybe"), thread_id="u")
    assert chaintree("grmm", write_threads(tmp_path / "a.jsonl", [first, second]), "-o", "out").exit_code == 0
    assert (tmp_path / "out/structure.txt").read_text(encoding="utf-8") == "1 0\n2 1\n\n1 0\n"
    lines = [
        line.split() for line in (tmp_path / "out/features.txt").read_text(encoding="utf-8").splitlines()
    ]
    assert [line[:2] for line in lines] == [["GOOD", "----"], ["OTHER", "----"], [], ["UNRATED", "----"]]
    assert [name for name in lines[0] if name.startswith("word=")] == ["word=oil"]
    assert len(lines[0]) == 2 + 18 + 1


def test_the_study_finds_the_group_that_holds_the_signal(chaintree, tmp_path):
    sources = [write_threads(tmp_path / f"{name}.jsonl", voted_site(30, site=name)) for name in ("a", "b")]
    result = chaintree("experiment", "threads", *sources, "--folds", 2, "--preset", "paper", "-o", "study")
    assert result.exit_code == 0, result.output

    def table(name):
        with (tmp_path / "study" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    assert [row["model"] for row in table("models") if row["corpus"] == "a"] == [
        *("Majority class", "Everything GOOD", "Earliest first", "Longest first"),
        *("CRF with no edges", "Chain CRF on paths", "Tree CRF"),
    ]
    assert min(table("ablation"), key=lambda row: float(row["auc"]))["features"] == "without unigrams"
    assert (len(table("transfer")), len(table("t-tests")), len(table("complexity"))) == (4, 4, 2)
    assert "complexity-by-thread.svg" in (tmp_path / "study/index.html").read_text(encoding="utf-8")


def test_a_post_that_is_gone_comes_last_and_gives_nothing_away(chaintree, tmp_path):
    rows = ["1,1,,ann,,Cheap pills,Pills,spam", "1,2,1,bob,9,,Pills for sale here,spam", "1,3,1,cy,1,,No,"]
    file = tmp_path / "t.csv"
    file.write_text("\n".join(["thread_id,id,parent_id,author,score,title,text,status", *rows]), "utf-8")
    last = rows_of(chaintree("rank", file, "--format", "jsonl"))[-1]
    assert [last[name] for name in ("id", "good", "text", "author", "score")] == ["2", False, "", None, None]
    assert "pills" not in chaintree("digest", file).stdout.lower()
