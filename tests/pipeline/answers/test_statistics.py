import random

import numpy as np
import pytest
from scipy import stats

from pipeline.answers.figures import figure_of, figures_by_group
from pipeline.answers.intervals import Share, difference_interval, judge
from pipeline.answers.naming import find_car
from pipeline.answers.review_index import Car
from pipeline.answers.standouts import adjust_for_many, find_standouts
from pipeline.answers.subjects import COMPLAINT, verdicts
from tests.pipeline.report.samples import Folders, fleet, review


@pytest.mark.parametrize("share", [Share(0, 1), Share(1, 1), Share(0, 50), Share(7, 31), Share(900, 42043)])
def test_the_interval_is_wilsons(share):
    assert share.interval() == pytest.approx(
        tuple(stats.binomtest(*share).proportion_ci(method="wilson")), abs=1e-7
    )


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [  # Newcombe (1998), table II, method 10.
        (Share(56, 70), Share(48, 80), (0.0524, 0.3339)),
        (Share(9, 10), Share(3, 10), (0.1705, 0.8090)),
        (Share(0, 10), Share(0, 20), (-0.1611, 0.2775)),
    ],
)
def test_the_difference_is_newcombes(first, second, expected):
    assert difference_interval(first, second) == pytest.approx(expected, abs=1e-4)


def test_verdicts_weigh_the_number_of_reviews():
    assert judge(Share(2, 5), Share(1, 5)) == "no clear difference"
    assert judge(Share(20, 50), Share(10, 50)) == "probably more"
    assert judge(Share(100, 500), Share(200, 500)) == "clearly fewer"


def test_a_review_counts_once_however_often_it_says_so(tmp_path):
    texts = ["The brakes squeal. The brakes are awful.", "The brakes squeal. The brakes are great.", "Hm."]
    index = Folders(tmp_path).index(map(review, texts))
    assert figure_of(index, index.kept, "term:brakes")[1:] == (Share(1, 3), Share(2, 3))


def test_groups_leave_out_reviews_that_do_not_say(tmp_path):
    dates = ["2008-03-31", "2008-04-01", "2008-06-30", None]
    index = Folders(tmp_path).index(review("The brakes squeal.", date=date) for date in dates)
    groups = figures_by_group(index, index.kept, "term:brakes", "quarter")
    assert {name: figure.complaints for name, figure in groups.items()} == {
        "2008 Q1": (1, 1),
        "2008 Q2": (2, 2),
    }
    assert figures_by_group(index, index.kept, "term:brakes", "make") == {}


def test_the_adjustment_is_benjamini_and_hochbergs():
    chances = np.random.default_rng(0).random(40) ** 6
    expected = stats.false_discovery_control(np.concatenate([chances, np.ones(60)]))[:40]
    assert adjust_for_many(chances, 100) == pytest.approx(expected)


def test_a_real_fault_stands_out_whatever_the_sharding(tmp_path):
    folders = Folders(tmp_path)
    found = find_standouts(folders.index(fleet()))
    assert [(str(one.car), one.own, one.others) for one in found if one.subject == "term:transmission"] == [
        ("Toyota", (86, 300), (31, 500)),
        ("Toyota Camry", (86, 300), (31, 500)),
        ("2007 Toyota Camry", (40, 100), (77, 700)),
        ("2008 Toyota Camry", (38, 100), (79, 700)),
    ]
    assert not [one for one in found if one.subject == "term:brakes"]
    assert find_standouts(folders.index(fleet(), shard=90)) == found


def test_nothing_stands_out_among_many_like_cars_though_single_tests_say_so(tmp_path):
    draw = random.Random(1)
    faults = ["The brakes squeal.", "The transmission jerks.", "The seats are awful.", "Awful mileage."]
    index = Folders(tmp_path).index(
        review(" ".join(fault for fault in faults if draw.random() < 0.1), "Make", f"Model {model}")
        for model in range(80)
        for _ in range(40)
    )
    lucky = [
        car
        for car in index.cars()
        for term in ("brakes", "transmission", "seats", "mileage")
        if judge(
            *(
                figure_of(index, mask, f"term:{term}").complaints
                for mask in (index.of_car(car), index.of_car(Car()))
            )
        ).endswith("more")
    ]
    assert lucky
    assert find_standouts(index) == []


@pytest.mark.parametrize(
    ("term", "counted"),
    [("malibu", False), ("chevy", False), ("chevy malibu", False), ("car", False), ("seats", True)],
)
def test_a_cars_own_name_is_not_one_of_its_parts(term, counted):
    row = review("The seats are awful.", "Chevrolet", "Malibu Hybrid")
    row["opinions"][0]["term"] = term
    assert ((f"term:{term}", COMPLAINT) in verdicts(row)) == counted


def test_a_stray_misspelt_make_leaves_a_model_unambiguous(tmp_path):
    reviews = [review("Fine.", make, "Accord") for make in ["Hnda", *["Honda"] * 30]]
    assert str(find_car(Folders(tmp_path).index(reviews), "accord")) == "Honda Accord"
