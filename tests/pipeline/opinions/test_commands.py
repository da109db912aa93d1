import csv
from pathlib import Path

import orjson
import pytest

PARTS = "grinder carafe wand hopper boiler tamper basket spout tray dial pump lid".split()


def write_csv(name, rows):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def read_csv(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def rows_of(result):
    assert result.exit_code == 0, result.output
    return [orjson.loads(line) for line in result.stdout.splitlines()]


def test_a_row_for_each_review_in_order(chaintree, workspace):
    texts = ["Great seats.", "", "Great seats.", "Awful \x1b[2J brakes."]
    write_csv("reviews.csv", [("text", "make"), *((text, "Kia") for text in texts)])
    result = chaintree("opinions", "reviews.csv", "--format", "jsonl")
    assert [row["text"] for row in rows_of(result)] == texts
    assert {row["make"] for row in rows_of(result)} == {"Kia"}
    assert "1 review got no level" in result.stderr
    assert not workspace.root.exists()

    shown = chaintree("opinions", "reviews.csv").stdout
    assert "seats: Great" in shown
    assert "\x1b" not in shown
    chaintree("opinions", "reviews.csv", "-o", "out.csv")
    assert [row["topic_comfort"] for row in read_csv("out.csv")] == ["1", "", "1", ""]


def test_an_edited_vocabulary_changes_terms_and_topics(chaintree):
    assert chaintree("vocabulary", "-o", "terms.csv").exit_code == 0
    with open("terms.csv", "a", encoding="utf-8") as file:
        file.write("frunk,luggage,component,front trunk,,\n")
    write_csv("reviews.csv", [["text"], ["The front trunk is great. The seats are awful."]])
    (row,) = rows_of(chaintree("opinions", "reviews.csv", "--vocabulary", "terms.csv", "--format", "jsonl"))
    assert row["topics"] == {"comfort": -1, "luggage": 1}
    assert "may hold your edits" in chaintree("vocabulary", "-o", "terms.csv").stderr


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_an_exported_sheet_can_be_read_back(chaintree, sheet):
    reviews = ["Great seats. The thing sort of wobbles along like a cart.", "-Awful brakes, =poor lights"]
    write_csv("reviews.csv", [["text"], *zip(reviews)])
    assert chaintree("sentences", "reviews.csv", "-o", sheet).exit_code == 0
    assert rows_of(chaintree("evaluate", "opinions", sheet, "--format", "jsonl"))[0]["f1"] == 1


def test_the_least_certain_sentence_comes_first(chaintree):
    write_csv("reviews.csv", [["text"], ["Great gas mileage. The thing sort of wobbles along like a cart."]])
    rows = rows_of(chaintree("sentences", "reviews.csv", "--count", 1, "--format", "jsonl"))
    assert {row["sentence"] for row in rows} == {"The thing sort of wobbles along like a cart."}


@pytest.mark.parametrize("options", [(), ("--fresh",)])
def test_corrections_teach_the_words_of_another_product(chaintree, options):
    rows = [("x", f"The {part} channels every morning.", part, "channels", "negative") for part in PARTS]
    rows += [("x", f"My {part} is dialled in now.", part, "dialled in", "positive") for part in PARTS]
    write_csv("sheet.csv", [("checked", "sentence", "aspect", "opinion", "polarity"), *rows])
    result = chaintree("train", "opinions", "sheet.csv", "-o", "mine.crf", *options)
    assert result.exit_code == 0, result.output
    before, after = map(
        float, next(line for line in result.stdout.splitlines() if "triplets" in line).split()[-2:]
    )
    assert before < 0.5 < after

    text = "The portafilter channels every time."
    write_csv("reviews.csv", [["text"], [text], ["The seats are very comfortable."]])
    new, old = rows_of(chaintree("opinions", "reviews.csv", "--model", "mine.crf", "--format", "jsonl"))
    assert [(o["term"], text[slice(*o["opinion"])], o["polarity"]) for o in new["opinions"]] == [
        ("portafilter", "channels", "negative")
    ]
    assert options or old["topics"] == {"comfort": 1}


@pytest.mark.parametrize(
    "row", [("It came today.", "", "", ""), ("El coche es muy bueno y el consumo es bajo.", "", "bueno", "+")]
)
def test_a_sheet_with_no_english_opinions_trains_nothing(chaintree, row):
    write_csv("sheet.csv", [("sentence", "aspect", "opinion", "polarity"), row])
    result = chaintree("train", "opinions", "sheet.csv", "-o", "mine.crf")
    assert result.exit_code == 1
    assert "No opinion is labelled" in result.stderr
    assert not Path("mine.crf").exists()


def test_training_does_not_write_over_the_sheet(chaintree):
    rows = [("sentence", "aspect", "opinion", "polarity"), ("Good lid.", "lid", "Good", "+")]
    write_csv("sheet.csv", rows)
    assert "Name another file" in chaintree("train", "opinions", "sheet.csv", "-o", "sheet.csv").stderr
    assert read_csv("sheet.csv")[0]["sentence"] == "Good lid."
