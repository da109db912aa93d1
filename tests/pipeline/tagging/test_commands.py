import csv
import gzip
import json
from itertools import product

import pytest

from pipeline.tagging.settings import TaggerSettings
from pipeline.tagging.tagger import Tagger
from pipeline.tagging.training import train_tagger

SENTENCES = [
    [("The", "DET", "DT"), (part, "NOUN", "NN"), (verb, "VERB", "VBZ"), (word, "ADJ", "JJ")]
    for part, verb, word in product(["transmission", "seat", "door"], ["is", "feels"], ["good", "bad", "odd"])
]
NAMES = "".join(
    f"{first} NNP B-PER\n{last} NNP I-PER\nvisited VBD O\n{city} NNP B-LOC\n\n"
    for first, last, city in product(["Ann", "Bob"], ["Lee", "Ray"], ["Paris", "Rome"])
)


def conllu(sentences):
    return "".join(
        f"# sent_id = s{number}\n"
        + "".join(
            f"{i}\t{w}\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t_\n" for i, (w, upos, xpos) in enumerate(words, 1)
        )
        + "\n"
        for number, words in enumerate(sentences)
    )


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write_file


def rows(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "Nice ride.It's quiet", [["Nice", "ride", "."], ["It", "'s", "quiet"]]),
        ("a.txt", "Nice ride\r\nGreat café\r\n".encode("utf-16"), [["Nice", "ride"], ["Great", "café"]]),
        ("a.txt", "NICE RIDE\nGREAT CAR\n", [["NICE", "RIDE"], ["GREAT", "CAR"]]),
        ("a.txt", "", []),
        ("a.csv", "make,text\nFord,Nice ride\n", [["Nice", "ride"]]),
        ("a.txt.gz", gzip.compress(conllu([[("don't", "_", "_")]]).encode()), [["don't"]]),
        ("a.txt", "well-built JJ\ncar NN\n\nyes UH\n", [["well-built", "car"], ["yes"]]),
        ("a.conll", "one\ntwo.\n", [["one", "two."]]),
    ],
)
def test_tag_tells_text_from_tokens(chaintree, write, name, content, expected):
    found = rows(chaintree("tag", write(name, content), "--format", "jsonl"))
    assert [row["tokens"] for row in found] == expected
    assert [len(row["tags"]) for row in found] == list(map(len, expected))


def test_tag_prints_inert_text_for_people(chaintree, write):
    result = chaintree("tag", write("a.txt", "Nice ride\nok \x1b[2J\n"), "--as", "lines")
    assert result.stdout.splitlines()[0] == "Nice/JJ ride/NN"
    assert "\x1b" not in result.stdout


def test_a_researcher_trains_scores_and_tags_with_their_own_labels(chaintree, write):
    corpus = write("names.txt", "-DOCSTART- -X- O\n\n" + NAMES)
    model = chaintree("train", "tagger", corpus).stdout.strip()
    scores = rows(chaintree("evaluate", "tagger", corpus, "--model", model, "--format", "jsonl"))
    assert scores[0] == {"over": "all", "accuracy": 1.0, "support": 32}
    assert {"over": "spans, exact", "precision": 1, "recall": 1, "f1": 1, "support": 16} in scores
    tagged = chaintree("tag", write("a.txt", "Sue Ray visited Berlin"), "--model", model)
    assert tagged.stdout == "Sue/B-PER Ray/I-PER visited/O Berlin/B-LOC\n"


def test_evaluation_finds_the_column_that_the_tagger_was_trained_on(chaintree, write):
    corpus = write("a.conllu", conllu(SENTENCES))
    chaintree("train", "tagger", corpus, "--labels", "UPOS", "-o", "upos.crf", "--preset", "paper")
    scores = rows(chaintree("evaluate", "tagger", corpus, "--model", "upos.crf", "--format", "jsonl"))
    assert {row["tag"]: row["f1"] for row in scores if "tag" in row} == {
        "DET": 1,
        "NOUN": 1,
        "VERB": 1,
        "ADJ": 1,
    }


def test_the_training_stage_gives_the_same_bytes_each_time(write, tmp_path):
    corpus, saved = write("a.conllu", conllu(SENTENCES)), set()
    for _ in range(2):
        train_tagger(corpus, tmp_path, TaggerSettings())
        saved.add((tmp_path / "tagger.crf").read_bytes())
    assert len(saved) == 1
    assert Tagger.load(tmp_path / "tagger.crf").labels == ["DT", "JJ", "NN", "VBZ"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "no sentences"),
        ("a\nb\n", [], "one column"),
        ("a X\nb Y Z\n", [], "line 2"),
        ("a X\n", ["--labels", "7"], "one of: 2"),
        ("a X\n", ["--only", "reviews"], "starts with 'reviews'"),
        (conllu([[("a", "_", "_")]]), [], "no tags"),
        ("Nice ride\nGreat car\n" + "".join(f"word{n} other{n}\n" for n in range(600)), [], "--labels"),
    ],
)
def test_a_bad_corpus_gets_a_message(chaintree, write, content, options, message):
    result = chaintree("train", "tagger", write("a.conll", content), *options)
    assert result.exit_code != 0
    assert message in result.stderr


def test_the_study_writes_every_table_and_plot(chaintree, write, tmp_path):
    corpus = write("a.conllu", conllu(SENTENCES))
    result = chaintree(
        "experiment", "tagger", corpus, "--preset", "paper", "--folds", 3, "--repeats", 2, "-o", "out"
    )
    assert result.exit_code == 0, result.output

    def table(name):
        with (tmp_path / "out" / f"{name}.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    assert len(table("folds")) == 6
    assert [row["summary"] for row in table("keywords")] == [
        f"transmission {w}" for w in ["good", "bad", "odd"] * 2
    ]
    assert [row["tagger"] for row in table("rivals")][:2] == ["CRF", "NLTK"]
    assert [row["NN"] for row in table("confusion")] == ["0", "0", "2", "0"]
    assert {row["NN"] for row in table("errors")} == {"0"}
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    for plot in ("folds", "confusion", "errors", "weights"):
        assert f'src="{plot}.svg"' in page


def test_the_study_scores_spans_in_worker_processes(chaintree, write, tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.tagging.study._WORTH_WORKERS", 0)
    options = ("--preset", "paper", "--folds", 2, "--repeats", 1, "-o", "out")
    result = chaintree("experiment", "tagger", write("names.conll", NAMES * 5), *options)
    assert result.exit_code == 0, result.output
    with (tmp_path / "out" / "folds.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["span f1"]) for row in csv.DictReader(file)] == [1, 1]
