import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crf
from pipeline.opinions.finder import OpinionFinder
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.settings import SHIPPED_MODEL
from pipeline.tagging.tagger import SHIPPED_TAGGER
from schemas.errors import ChaintreeError

# None of these is among the sentences that the model learned from.
REVIEWS = [
    "Wonderful little wagon. The seats are superb and it has been totally reliable. I would buy another.",
    "Worst truck ever. It has been in the shop five times, the engine stalls and the dealer is useless.",
    "I bought it in Ohio.",
    "The cabin isn’t quiet.😀Gas mileage is AMAZING",
]


@pytest.fixture(scope="module")
def finder():
    return OpinionFinder()


def row_of(finder, text, **options):
    return next(finder.rows([text], **options))


def test_the_row_of_the_design(finder):
    row = row_of(finder, "The transmission jerks badly. Great mileage.")
    assert (row["level"], row["topics"]) == (3, {"performance": -1, "economy": 1})
    assert [
        [o[name] for name in ("aspect", "opinion", "polarity", "term", "topic")] for o in row["opinions"]
    ] == [
        [[4, 16], [17, 28], "negative", "transmission", "performance"],
        [[36, 43], [30, 35], "positive", "fuel economy", "economy"],
    ]


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("No problems in three winters.", {"reliability": 1}),
        ("It has had many problems.", {"reliability": -1}),
        ("The back seat is not comfortable at all.", {"comfort": -1}),
        ("The stereo really disappoints.", {"interior": -1}),
        ("It was in the shop three times last year.", {"reliability": -1}),
        ("We get 39 mpg.", {"economy": 1}),
        ("We only get 13 mpg.", {"economy": -1}),
        ("The transmission failed last week.", {"reliability": -1}),
        ("Very roomy.", {"space": 1}),
        ("The salesman was quick.", {}),
        ("I took it to Boston on Friday.", {}),
    ],
)
def test_negated_verb_and_implicit_opinions(finder, text, topics):
    assert row_of(finder, text)["topics"] == topics


def test_levels_span_the_scale(finder):
    pleased, angry = (row["level"] for row in finder.rows(REVIEWS[:2]))
    assert (pleased, angry) == (5, 1)


def test_length_alone_moves_neither_level_nor_verdicts(finder):
    text = "I love this car. The ride is wonderful and the mileage is great. The radio is poor. "
    long, longer = finder.rows([text * 20, text * 2000])
    assert long["level"] == longer["level"] > 2
    assert long["topics"] == longer["topics"] == {"comfort": 1, "economy": 1, "interior": -1}


def test_a_review_s_anger_does_not_turn_plain_praise(finder):
    text = f"{REVIEWS[1]} I hate it. The salesman was friendly."
    last = row_of(finder, text)["opinions"][-1]
    assert (text[slice(*last["opinion"])], last["polarity"]) == ("friendly", "positive")


def test_rows_keep_their_order_across_batches(finder, monkeypatch):
    whole = list(finder.rows(REVIEWS * 3))
    monkeypatch.setattr("pipeline.opinions.finder._BATCH_CHARACTERS", 50)
    assert list(finder.rows(REVIEWS * 3)) == whole


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_rows_are_the_same_with_any_threads_and_blocks(finder, monkeypatch, threads):
    whole = list(finder.rows(REVIEWS * 3))
    monkeypatch.setattr("pipeline.opinions.finder.count_threads", lambda _: threads)
    monkeypatch.setattr("pipeline.opinions.finder._WORTH_A_THREAD", 10)
    monkeypatch.setattr("pipeline.text.windows._BLOCK", 5)
    assert list(finder.rows(REVIEWS * 3)) == whole


def test_hybrid_tags(finder):
    row = row_of(finder, "The gas mileage is really very poor. Roomy cabin.", tags=True)
    assert row["tags"][:4] == ["O", "Feature-B", "Feature-E", "O"]
    assert row["tags"][6:] == ["Opinion-E-N-Exp", "O", "Opinion-B-P-Exp", "Component-B", "O"]


def test_a_review_does_not_depend_on_its_neighbours(finder):
    assert list(finder.rows(["", *REVIEWS]))[1:] == [row_of(finder, text) for text in REVIEWS]


@pytest.mark.parametrize(
    "text", ["", " \n", "Das Auto ist sehr gut und ich bin mit dem Verbrauch zufrieden."]
)
def test_an_unreadable_review_has_no_level(finder, text):
    assert row_of(finder, text) == {"text": text, "level": None, "topics": {}, "opinions": []}


def test_a_long_run_on_is_read_to_its_end(finder):
    text = "the ride is smooth and " * 5000 + "the brakes are terrible"
    last = row_of(finder, text)["opinions"][-1]
    assert (text[slice(*last["opinion"])], last["polarity"]) == ("terrible", "negative")


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.sampled_from("great seats no , . ’ İ 35mpg - <b> \n 😀 not".split(" "))).map(" ".join)
    )
)
def test_spans_lie_in_their_sentence_and_verdicts_have_quotes(finder, texts):
    for row in finder.rows(texts, tags=True):
        for opinion in row["opinions"]:
            start, end = opinion["sentence"]
            for span in filter(None, (opinion["aspect"], opinion["opinion"])):
                assert 0 <= start <= span[0] < span[1] <= end <= len(row["text"])
        said = {(o["topic"], {"positive": 1, "negative": -1}.get(o["polarity"])) for o in row["opinions"]}
        assert set(row["topics"].items()) <= said


def test_the_shipped_model_is_small_and_saves_whole(finder, tmp_path):
    assert SHIPPED_MODEL.stat().st_size < 5e6
    finder.model.save(tmp_path / "copy.crf")
    assert list(OpinionFinder(OpinionModel.load(tmp_path / "copy.crf")).rows(REVIEWS)) == list(
        finder.rows(REVIEWS)
    )


def test_a_wrong_damaged_or_later_model_is_refused(tmp_path):
    with pytest.raises(ChaintreeError, match="another kind of model"):
        OpinionModel.load(SHIPPED_TAGGER)
    path = tmp_path / "model.crf"
    path.write_bytes(SHIPPED_MODEL.read_bytes()[:5000])
    with pytest.raises(ChaintreeError, match="not an opinion model"):
        OpinionModel.load(path)
    later = crf.ChainCRF().fit([[["a"]]], [["O"]])
    later.metadata, later.arrays = {"opinion_format": 99}, {"x": np.zeros(1)}
    later.save(path)
    with pytest.raises(ChaintreeError, match="later release"):
        OpinionModel.load(path)


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("Cons: Comfort and power", {"comfort": -1, "performance": -1}),
        ("Pros - price, styling\n\nCons: fuel economy", {"value": 1, "exterior": 1, "economy": -1}),
        ("PROS: cargo space CONS: the seats", {"comfort": -1}),
        ("Cons: none. The seats are superb.", {"comfort": 1}),
        ("Cons:", {}),
        ("Pros and cons: seats, price", {}),
        ("Pros:\n- price\n- styling\nCons:\n- transmission", {"value": 1, "exterior": 1, "performance": -1}),
        ("Cons:\nSeats\nFuel economy", {"comfort": -1, "economy": -1}),
    ],
)
def test_a_heading_gives_its_sign_to_a_bare_list(finder, text, topics):
    assert row_of(finder, text, tags=True)["topics"].items() >= topics.items()
    assert bool(row_of(finder, text)["topics"]) == bool(topics)


def test_a_short_review_is_not_taken_for_a_happy_one(finder):
    rows = finder.rows(["Terrible car.", "I hate this car.", "I bought it in May.", "Great car."])
    assert [row["level"] for row in rows] == [2, 2, 3, 5]
