import random

import numpy as np
import pytest
from lxml import etree

from pipeline.jsonl import read_json, read_jsonl
from pipeline.reviews.clean import clean_reviews
from pipeline.reviews.duplicates import find_duplicates
from pipeline.reviews.features import extract_features
from pipeline.reviews.reading import read_reviews
from pipeline.reviews.settings import DuplicateSettings
from pipeline.reviews.tags import load_tags, tag_reviews
from pipeline.reviews.to_xml import write_xml
from pipeline.tagging.tagger import SHIPPED_TAGGER
from pipeline.text.settings import CleanSettings
from pipeline.text.tokens import Tokens
from schemas.records import Review, StoredReview


def clean(folder, reviews, first=1, **settings):
    folder.mkdir(exist_ok=True)
    stored = [StoredReview(number, "a<site>", review) for number, review in enumerate(reviews, first)]
    return clean_reviews(stored, folder, CleanSettings(**settings))


def run_stages(folder, reviews, **settings):
    counts = clean(folder, reviews, **settings)
    write_xml(folder, folder)
    extract_features(folder, folder)
    tag_reviews(folder, SHIPPED_TAGGER, folder)
    return counts


def test_reviews_go_from_text_to_summaries(tmp_path):
    texts = ["The transmission isn’t smooth.<br>Wow!", "", "El coche es muy bueno", 'Seats <"&> are soft\x0b']
    counts = run_stages(tmp_path, [Review(text, make="chevy") for text in texts])

    assert (counts["skipped_empty"], counts["skipped_other_language"], counts["rule_html_breaks"]) == (
        1,
        1,
        1,
    )
    rows = list(read_jsonl(tmp_path / "reviews.jsonl"))
    assert [(row["text"], row["make"]) for row in rows] == [(text, "Chevrolet") for text in texts]
    tokens, direct = Tokens.load(tmp_path), read_reviews(texts, CleanSettings())
    assert tokens.sentences() == direct.sentences()
    for column in ("starts", "ends", "text_bounds"):
        assert np.array_equal(getattr(tokens, column), getattr(direct, column))
    assert list(read_jsonl(tmp_path / "summaries.jsonl"))[:2] == [
        {"number": 1, "summaries": [["transmission", "smooth"], []]},
        {"number": 2, "summaries": []},
    ]
    labels, ids = load_tags(tmp_path)
    assert [labels[tag] for tag in ids[:5]] == ["DT", "NN", "VBZ", "RB", "JJ"]


def test_xml_stays_well_formed_without_the_rule_for_control_characters(tmp_path):
    run_stages(tmp_path, [Review("a\x01b ]]>", id='"\x02')], skip=("control_characters",))
    [review] = etree.parse(tmp_path / "reviews.xml").getroot()
    assert (review.get("site"), review.get("id"), review[0].text) == (
        "a<site>",
        '"\ufffd',
        "a \ufffd b ] ] >",
    )


@pytest.mark.parametrize("texts", [[], [""]])
def test_a_shard_may_be_empty(tmp_path, texts):
    run_stages(tmp_path, list(map(Review, texts)))
    assert len(list(read_jsonl(tmp_path / "summaries.jsonl"))) == len(texts)
    assert find_duplicates([tmp_path], tmp_path, DuplicateSettings()) == {"exact": 0, "near": 0}


def test_a_megabyte_review_is_tagged_to_its_end(tmp_path):
    run_stages(tmp_path, [Review("The ride is smooth. " * 52_000 + "The brakes are bad.")])
    [row] = read_jsonl(tmp_path / "summaries.jsonl")
    assert row["summaries"] == [["ride", "smooth"]] * 52_000 + [["brakes", "bad"]]


@pytest.mark.parametrize("shard_size", [1, 3, 100])
def test_the_last_of_each_group_of_duplicates_stays(tmp_path, shard_size):
    words = [f"word{number}" for number in range(60)]
    reviews = [
        Review(" ".join(words)),
        Review(" ".join(random.Random(0).sample(words, 60))),
        Review(",  ".join(words).upper(), make="Ford"),
        Review(" ".join([*words[:30], "changed", *words[31:], "thanks"])),
        Review(" ".join(words[:30])),
        Review("Great car!", author="ann"),
        Review("Great car!", author="bob"),
        Review("great car", author="ann"),
    ]
    folders = [tmp_path / str(first) for first in range(0, len(reviews), shard_size)]
    for folder in folders:
        clean(folder, reviews[int(folder.name) :][:shard_size], int(folder.name) + 1)
    assert find_duplicates(folders[::-1], tmp_path, DuplicateSettings()) == {"exact": 2, "near": 1}
    assert read_json(tmp_path / "duplicates.json") == [1, 3, 6]
