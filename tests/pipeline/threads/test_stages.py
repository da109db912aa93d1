import pytest

from pipeline.jsonl import read_json, read_jsonl
from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_threads
from pipeline.threads.evaluation import evaluate_threads
from pipeline.threads.features.stage import extract_features
from pipeline.threads.prediction import predict_threads
from pipeline.threads.settings import FeatureSettings, LabelSettings, RankerSettings
from pipeline.threads.split import is_held_out
from pipeline.threads.to_xml import write_xml
from pipeline.threads.training import load_training_threads, train_models
from tests.pipeline.threads.samples import discussion, voted_site, with_shuffled_votes

SITE = voted_site(40)
PAPER = {"groups": "published", "node_scores": "linear", "decision": "viterbi", "use": "own"}


def run(root, shards, groups="all", **settings):
    def new(name):
        (root / name).mkdir(parents=True)
        return root / name

    numbers = range(len(shards))
    for number in numbers:
        clean_threads(shards[number], new(f"clean{number}"), CleanSettings())
        write_xml(root / f"clean{number}", new(f"xml{number}"))
        extract_features(root / f"xml{number}", new(f"features{number}"), FeatureSettings(groups))
    features = [root / f"features{number}" for number in numbers]
    train_models(features, new("train"), LabelSettings(), RankerSettings(trees=60, **settings))
    predictions = [new(f"predict{number}") for number in numbers]
    for number, folder in enumerate(predictions):
        predict_threads(root / f"clean{number}", features[number], root / "train", folder, LabelSettings())
    evaluate_threads(predictions, root / "train", new("scores"))
    rows = [row for folder in predictions for row in read_jsonl(folder / "ranking.jsonl")]
    return rows, read_json(root / "scores" / "scores.json")


def verdicts(rows):
    fields = ("id", "probability", "merit", "good", "reasons")
    return [[comment[field] for field in fields] for row in rows for comment in row["comments"]]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    return root, *run(root, [SITE])


def test_a_sites_own_ranker_is_used_where_it_is_better(plain):
    _, rows, scores = plain
    models = {model["model"]: model for model in scores["models"]}
    assert scores["ranker"] == "own"
    assert scores["threads"] == sum(row["held_out"] for row in rows) > 0
    assert (
        min(models["Tree CRF"]["auc"], models["Chain CRF"]["auc"]) > 0.85 > models["Shipped tree CRF"]["auc"]
    )
    assert (models["Everything GOOD"]["recall"], models["Everything GOOD"]["auc"]) == (1, 0.5)
    opening, first = rows[0]["comments"][:2]
    assert (opening["probability"], opening["label"], first["parent_id"]) == (None, None, "0")
    assert (first["created"], first["label"]) == ("2024-05-01T00:07:00+00:00", first["score"] >= 5)


def test_the_votes_of_test_threads_change_no_prediction(plain, tmp_path):
    shuffled = [with_shuffled_votes(one) if is_held_out(one.thread.id) else one for one in SITE]
    rows, scores = run(tmp_path, [shuffled])
    assert scores["models"] != plain[2]["models"]
    assert verdicts(rows) == verdicts(plain[1])


def test_sharding_changes_no_byte(plain, tmp_path):
    assert run(tmp_path, [SITE[:7], [], SITE[7:]]) == plain[1:]
    assert (tmp_path / "train/tree.crf").read_bytes() == (plain[0] / "train/tree.crf").read_bytes()


def test_the_paper_preset_trains_both_crfs_whatever_the_sharding(tmp_path):
    rows, scores = run(tmp_path / "whole", [SITE], **PAPER)
    assert [model["model"] for model in scores["models"]][:2] == ["Tree CRF", "Chain CRF"]
    assert scores["models"][0]["auc"] > 0.7
    assert verdicts(run(tmp_path / "split", [SITE[:7], [], SITE[7:]], **PAPER)[0]) == verdicts(rows)


@pytest.mark.parametrize("settings", [{}, PAPER])
@pytest.mark.parametrize("score", [None, 9])
def test_with_no_votes_or_one_class_the_shipped_ranker_is_used(tmp_path, settings, score):
    threads = [
        one._replace(comments=[post._replace(score=score) for post in one.comments]) for one in SITE[:8]
    ]
    threads.append(discussion(("0", None), thread_id="no comments"))
    rows, scores = run(tmp_path, [threads], **settings)
    assert scores["ranker"] == "shipped"
    assert "Training takes 5 GOOD" in scores["note"]
    assert all(0 < comment["probability"] < 1 for row in rows for comment in row["comments"][1:])


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_few_threads_keep_the_shipped_ranker(tmp_path, count):
    rows, scores = run(tmp_path, [SITE[:count]])
    assert (len(rows), scores["ranker"]) == (count, "shipped")


def test_training_takes_a_capped_sample_of_the_training_threads(plain):
    table = load_training_threads([plain[0] / "features0"], max_comments=100)
    assert len(table.threads) == 7  # of 16 comments each
    assert not any(thread.held_out for thread in table.threads)
