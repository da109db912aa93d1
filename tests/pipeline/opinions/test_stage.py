import pytest

from pipeline.jsonl import read_json, read_jsonl, write_json
from pipeline.opinions.finder import OpinionFinder
from pipeline.opinions.scoring import evaluate_reviews
from pipeline.opinions.settings import OpinionSettings
from pipeline.opinions.stage import find_opinions
from pipeline.reviews.clean import clean_reviews
from pipeline.reviews.features import extract_features
from pipeline.reviews.tags import tag_reviews
from pipeline.reviews.to_xml import write_xml
from pipeline.tagging.tagger import SHIPPED_TAGGER
from pipeline.text.settings import CleanSettings
from schemas.records import Review, StoredReview

REVIEWS = [
    Review("I love it &amp; the ride is <b>wonderful</b>. Best car ever!", rating=5, make="Chevy"),
    Review("Junk. The engine died twice and the dealer refuses to fix it.", rating=1),
    Review("", rating=3),
    Review("Great seats, great mileage, love it.", rating=1),
]


def run_stages(folder, reviews):
    clean, xml, features, tags, opinions, scores = folders = [folder / name for name in "abcdef"]
    for made in folders:
        made.mkdir()
    clean_reviews(
        [StoredReview(at, "site", review) for at, review in enumerate(reviews)], clean, CleanSettings()
    )
    write_xml(clean, xml)
    extract_features(xml, features)
    tag_reviews(features, SHIPPED_TAGGER, tags)
    find_opinions(clean, features, tags, opinions, OpinionSettings())
    write_json(folder / "duplicates.json", [3])
    evaluate_reviews([opinions], folder, scores)
    return list(read_jsonl(opinions / "opinions.jsonl")), read_json(scores / "scores.json")


def test_the_stage_agrees_with_the_command_and_scores_leave_duplicates_out(tmp_path):
    rows, scores = run_stages(tmp_path, REVIEWS)
    for row, direct in zip(rows, OpinionFinder().rows(review.text for review in REVIEWS), strict=True):
        assert {name: row[name] for name in direct} == direct
    assert rows[0]["make"] == "Chevrolet"
    assert (scores["reviews"], scores["spearman"]) == (2, pytest.approx(1))


def test_an_empty_shard(tmp_path):
    assert run_stages(tmp_path, []) == (
        [],
        {"reviews": 0, "spearman": None, "mean_error": None, "within_one": None},
    )
