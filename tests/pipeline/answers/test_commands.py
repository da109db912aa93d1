"""The commands, on invented results in place of a run's."""

import csv
import io
import json

import pytest

from crawlers.files.tables import read_table
from pipeline.answers.naming import find_car, variants_of
from pipeline.answers.review_index import ReviewIndex
from pipeline.answers.settings import DigestSettings
from pipeline.jsonl import write_jsonl
from pipeline.report import thread_part
from pipeline.results import Results
from tests.pipeline.report.samples import HOSTILE, Folders, comment, fleet, review, thread, tyres


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folders = Folders(tmp_path_factory.mktemp("results"))
    others = [review("Fine.", make, "500") for make in ("Fiat", "Ford")] + [
        review("Fine.", "Peugeot", "2008")
    ]
    others.append(
        review(f"=1+1 awful mileage {HOSTILE}", HOSTILE, HOSTILE, url=f"https://x.invalid/{HOSTILE}")
    )
    threads = [tyres(), thread("h", f"Odd {HOSTILE}", comment("a", "h", HOSTILE, author=HOSTILE))]
    part = folders.new()
    thread_part.write_part(folders.holding("ranking.jsonl", threads), part, DigestSettings())
    return {
        "review-report": folders.review_parts(fleet() + others),
        "review-duplicates": [folders.holding("duplicates.json", [])],
        "thread-report": [part],
    }


@pytest.fixture
def ask(chaintree, results, monkeypatch):
    monkeypatch.setattr(Results, "several", lambda self, *kinds: [results[kind] for kind in kinds])

    def ask(*args, status=0):
        result = chaintree(*args)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return ask


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_analysts_three_questions(ask):
    found = rows(ask("complaints", "camry", "--format", "jsonl"))
    assert [(row["about"], row["complaints"]) for row in found if row["kind"] == "term"][:2] == [
        ("transmission", 86),
        ("brakes", 30),
    ]

    (row,) = rows(ask("compare", "camry", "accord", "--about", "tranny", "--format", "jsonl"))
    assert (row["first_car"], row["first"], row["second"], row["verdict"]) == (
        "Toyota Camry",
        86,
        18,
        "clearly more",
    )

    found = rows(ask("trend", "camry", "--about", "transmission", "--format", "jsonl"))
    assert [(row["year"], row["verdict"]) for row in found] == [
        ("2007", None),
        ("2008", "no clear difference"),
        ("2009", "clearly fewer"),
    ]


def test_tables_for_people(ask):
    text = " ".join(ask("compare", "camry", "f150", "--about", "transmission", "--by", "year").split())
    assert "2007 40.0% (30.9–49.8%) 40/100 no reviews 2008 38.0%" in text
    assert "transmission Toyota Camry 28.7%" in " ".join(ask("standouts").split())
    assert "Camry" not in ask("standouts", "honda")
    assert "Accord" not in ask("complaints", "--about", "transmission", "--by", "model", "--top", 1)


@pytest.mark.parametrize(
    ("typed", "car"),
    [
        ("CHEVY", "Chevrolet"),
        ("2009 chevy malibu", "2009 Chevrolet Malibu"),
        ("f150 2008", "2008 Ford F-150"),
        ("2007", "2007"),
        ("peugeot 2008", "Peugeot 2008"),
        ("fiat 500", "Fiat 500"),
    ],
)
def test_cars_as_people_type_them(ask, typed, car):
    assert rows(ask("complaints", typed, "--about", "overall", "--format", "jsonl"))[0]["cars"] == car


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["complaints", "camri"], "Did you mean Camry?"),
        (["complaints", "ac"], "Did you mean Accord?"),
        (["complaints", "2001 camry"], "Its years: 2007, 2008, 2009."),
        (["complaints", "500"], "could be Fiat 500 or Ford 500"),
        (["complaints", "--about", "transmision"], "Did you mean transmission?"),
        (["trend", "fiat", "--by", "date"], "gives its year written"),
        (["digest", "summer"], "No file, thread id or title matches"),
    ],
)
def test_what_is_not_there_is_named(ask, args, message):
    assert message in ask(*args, status=1)


def test_a_model_covers_rows_with_and_without_its_make_but_not_its_variants(tmp_path):
    cars = [(None, "Camry"), ("Toyota", "Camry"), ("Toyota", "Camry Hybrid")]
    index = ReviewIndex(Folders(tmp_path).review_parts([review("Fine.", *car) for car in cars]), None)
    assert [index.of_car(find_car(index, typed)).sum() for typed in ("camry", "toyota camry")] == [2, 1]
    assert variants_of(index, find_car(index, "camry")) == ["Camry Hybrid"]


def test_reviews_without_a_date_are_owned_up_to(chaintree, ask):
    assert "lack of a date: 4 of 804 reviews" in chaintree("trend", "--by", "date").stderr


def test_quotes_are_those_behind_the_figure(ask):
    found = rows(ask("quotes", "2009 camry", "--about", "transmission", "--format", "jsonl"))
    assert [row["complaint"] for row in found] == ["jerks; awful"] * 8
    assert found[0]["quote"] == "The transmission jerks. … Yes, the transmission is awful."
    assert [row["date"] for row in found] == sorted((row["date"] for row in found), reverse=True)
    assert ask("quotes", "--search", "yes", "--top", 1).startswith("Yes, the transmission is awful.\n")
    assert ask("quotes", "--search", "smooth", "--summaries", "--top", 1).startswith("smooth transmission\n")


def test_csv_and_excel_hold_the_same_rows(ask, tmp_path):
    question = ["complaints", "--about", "transmission", "--by", "make"]
    ask(*question, "-o", tmp_path / "makes.xlsx")
    sheet = read_table(tmp_path / "makes.xlsx", expected=("make",))
    table = list(csv.DictReader(io.StringIO(ask(*question, "--format", "csv").lstrip("\ufeff"))))
    assert list(table[0].values())[:6] == ["all cars", "Toyota", "term", "transmission", "86", "300"]
    assert [list(row.values())[:6] for row in sheet] == [list(row.values())[:6] for row in table]


def test_the_digest_of_a_file_needs_no_run(chaintree, workspace, tmp_path):
    posts = [("t", None, "Which tyres?"), ("a", "t", "Narrow ones grip best."), ("b", "a", "Not on ice.")]
    write_jsonl(
        tmp_path / "thread.jsonl",
        ({"thread_id": "t", "id": id, "parent_id": parent, "text": text} for id, parent, text in posts),
    )
    found = rows(chaintree("digest", tmp_path / "thread.jsonl", "--format", "jsonl").stdout)
    assert {row["id"]: row["in_reply_to"] for row in found} == {"a": None, "b": "Narrow ones grip best."}
    assert not workspace.root.exists()


def test_the_digest_in_each_form(ask, tmp_path):
    assert "> Are they worth the money?" in ask("digest", "winter", "TYRES")
    assert [row["id"] for row in rows(ask("digest", "t", "--comments", 2, "--format", "jsonl"))] == ["b", "a"]
    assert [row["id"] for row in rows(ask("digest", "--overlooked", "--format", "jsonl"))] == ["d"]
    ask("digest", "t", "--words", 12, "-o", tmp_path / "digest.md")
    assert (tmp_path / "digest.md").read_text(encoding="utf-8").split("\n\n") == [
        "## Winter tyres",
        "**1.** writer-b · probability 70% · merit +0.90 · score 30",
        "> Are they worth the money?",
        "They halve the stopping distance on snow.\n",
    ]


@pytest.mark.parametrize(
    "args",
    [
        ["quotes", "--about", "mileage"],
        ["complaints", "--by", "model"],
        ["digest", "odd"],
        ["digest", "odd", "--format", "markdown"],
    ],
)
def test_terminal_escapes_stay_inert(chaintree, ask, args):
    text = chaintree(*args, color=True).stdout
    assert "[2J" in text
    assert "\x1b" not in text
