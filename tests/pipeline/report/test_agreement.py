"""The page counts in JavaScript and the terminal in Python. On random reviews they must say the same."""

import json
import random
from urllib.parse import urlencode

import pytest

from pipeline.answers import tables
from pipeline.answers.intervals import Share, difference_interval, judge
from pipeline.answers.quotes import keyword_passages, keyword_summaries, opinion_passages
from pipeline.answers.review_index import Car
from pipeline.answers.subjects import COMPLAINT, OVERALL, SIDES
from pipeline.answers.wording import interval_text, percent
from pipeline.answers.words import parse_query
from tests.pipeline.report.samples import POLARITIES, TOPICS, Folders, review

FILLER = "the bus buses glass gas is so très ÉCO 🙂 𝒳ray x_y don’t 4x4 İ ß seat box boxes. . .".split()
DUPLICATES = range(1, 600, 7)
TRANSMISSION = "term:transmission"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    draw = random.Random(5)
    reviews = [
        review(
            " ".join(draw.choices([*TOPICS, *POLARITIES, *FILLER], k=draw.randrange(90))),
            *draw.choice([("Kia", "Rio"), ("Kia", "Soul"), ("Kia", None), ("Audi", "A4"), (None, None)]),
            draw.choice([2007, 2008, None]),
            draw.choice([None, "2008-03-31", "2008-04-01", "2009-12-31"]),
        )
        for _ in range(600)
    ]
    folders = Folders(tmp_path_factory.mktemp("site"))
    # Sharded differently, too.
    return folders.report(reviews, duplicates=DUPLICATES), folders.index(reviews, DUPLICATES, shard=170)


def shown(share):
    return f"{percent(share.value)} {share.reviews:,} of {share.total:,} {interval_text(share)}"


def test_tables_agree(data, visitor):
    site, index = data

    def page(selector, **state):
        visitor.open(site, "reviews.html#" + urlencode({"about": TRANSMISSION} | state))
        return visitor.texts(selector)

    rows = tables.subject_rows(index, Car("Kia", year=2008), None, COMPLAINT)[1:]
    assert page("tbody th", make="Kia", year=2008) == [row["about"] for row in rows]
    assert visitor.texts(".figure .interval") == [
        interval_text(row[side]) for row in rows for side in ("complaints", "praise")
    ]

    for by in ("make", "model", "year"):
        rows = tables.group_rows(index, Car(), TRANSMISSION, by, COMPLAINT)
        expected = [
            text for row in rows for text in (row[by], shown(row["complaints"]), shown(row["praise"]))
        ]
        assert page("tbody th, .figure", view="cars", by=by) == expected

    cars = Car("Kia", "Rio"), Car("Audi")
    for by in ("year", "date", "quarter"):
        rows = tables.trend_rows(index, Car("Kia"), TRANSMISSION, by, COMPLAINT)
        expected = [
            text
            for row in rows
            for text in (row[by], shown(row["complaints"]), row["verdict"], row["against_the_first"])
            if text
        ]
        assert page("tbody th, .figure, .verdict", view="trends", by=by, make="Kia") == expected

        rows = [
            *tables.comparison_rows_by_time(index, cars, TRANSMISSION, by, COMPLAINT),
            *list(tables.comparison_rows(index, cars, None, COMPLAINT))[1:],
        ]
        expected = [
            text for row in rows for text in (shown(row["first"]), shown(row["second"]), row["verdict"])
        ]
        assert (
            page(".figure, .verdict", view="compare", by=by, make="Kia", model="Rio", make2="Audi")
            == expected
        )


def test_intervals_and_verdicts_agree(data, visitor):
    visitor.open(data[0], "reviews.html")
    shares = [
        Share(reviews, total)
        for total in (1, 16, 400, 4000)
        for reviews in {0, 1, total // 8, total // 5, total}
    ]
    pairs = [(first, second) for first in shares for second in shares]
    answers = visitor.page.evaluate(
        "pairs => pairs.map(([a, b]) => [differenceInterval(a, b), judge(a, b), percent(valueOfShare(a))])",
        [[share._asdict() for share in pair] for pair in pairs],
    )
    assert answers == [
        [pytest.approx(difference_interval(*pair), abs=1e-12), judge(*pair), percent(pair[0].value)]
        for pair in pairs
    ]


@pytest.mark.parametrize(
    "words", ["seats", "bus", "glas*, box", "TRÈS éco", "𝒳ray 4x4", "don't x_y", "İ ß gas"]
)
def test_searches_agree(data, visitor, words):
    site, index = data
    query = parse_query(words)
    positions = index.newest_first(index.matching(query))
    visitor.open(site, "reviews.html")
    answer = visitor.page.evaluate(
        """async (words) => {
          const query = parseQuery(words);
          const found = newestFirst(await matching(reviews.all, query));
          const rows = await Promise.all(found.map((at) => loadRow(reviews.contents.parts, at)));
          const pieces = (row) =>
            passagesOf(row.text, keywordSpans(row, query)).map((all) => all.map(Object.values));
          return JSON.stringify([found, rows.map(pieces), rows.map((row) => keywordSummaries(row, query))]);
        }""",
        words,
    )
    rows = list(index.rows.take(positions))
    assert positions
    assert json.loads(answer) == as_json(
        [
            positions,
            [keyword_passages(row, query) for row in rows],
            [keyword_summaries(row, query) for row in rows],
        ]
    )


def test_quotes_agree(data, visitor):
    site, index = data
    rows = list(index.rows.take(range(60)))
    cases = [
        (row, subject, side)
        for row in rows
        for subject in (OVERALL, TRANSMISSION, "topic:safety")
        for side in (0, 1)
    ]
    visitor.open(site, "reviews.html")
    answer = visitor.page.evaluate(
        """(cases) => JSON.stringify(JSON.parse(cases).map(([row, subject, side]) =>
             passagesOf(row.text, opinionSpans(row, subject, side)).map((all) => all.map(Object.values))))""",
        json.dumps([(row, subject, SIDES[side]) for row, subject, side in cases]),
    )
    assert json.loads(answer) == as_json([opinion_passages(*case) for case in cases])


def as_json(value):
    return json.loads(json.dumps(value))
