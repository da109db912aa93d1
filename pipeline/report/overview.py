"""What the overview page shows, picked from the parts."""

from collections import defaultdict
from collections.abc import Sequence

from pipeline.answers.catalogue import Catalogue
from pipeline.answers.figures import figure_of, figures_by_subject
from pipeline.answers.payloads import Row
from pipeline.answers.quotes import Passage, keyword_passages, keyword_summaries, opinion_passages
from pipeline.answers.review_index import Car, ReviewIndex
from pipeline.answers.standouts import Standout
from pipeline.answers.subjects import COMPLAINT, PRAISE, Mention, kind_of, name_of
from pipeline.answers.words import WORD, Keyword, Query, distinct_words, has_keyword, parse_query

TERMS = 10
STANDOUTS = 6
QUOTES = 4
QUOTE_CANDIDATES = 60
QUOTE_LENGTHS = range(50, 200)
SUMMARIES = 8
SUMMARY_LENGTHS = range(3, 9)  # words
COMPANIONS = 24
COMPANION_SAMPLE = 3000  # newest reviews in which words beside the keyword are counted


def review_overview(index: ReviewIndex, standouts: list[Standout], keywords: Sequence[str]) -> Row:
    figures = figures_by_subject(index, index.kept)
    cars = index.cars()
    dates = index.date[index.kept & (index.date > 0)] // 10000
    by_car: dict[Car, Standout] = {}
    for standout in standouts:
        if standout.level == "model" and kind_of(standout.subject) == "term":
            by_car.setdefault(standout.car, standout)
    return {
        "total": int(index.kept.sum()),
        "duplicates": int((~index.kept).sum()),
        "makes": len({car.make for car in cars if car.make}),
        "models": len({car[:2] for car in cars if car.model}),
        "years": sorted({int(dates.min()), int(dates.max())}) if len(dates) else [],
        "topics": [figure for figure in figures if kind_of(figure.subject) == "topic"],
        "terms": [figure for figure in figures if kind_of(figure.subject) == "term"][:TERMS],
        "standouts": list(by_car.values())[:STANDOUTS],
        "keyword": _keyword_section(index, keywords, [figure.subject for figure in figures]),
    }


def _keyword_section(index: ReviewIndex, keywords: Sequence[str], subjects: list[str]) -> Row | None:
    search = ", ".join(keywords)
    query = parse_query(search)
    if not query:
        return None
    positions = index.newest_first(index.matching(query))
    companions: defaultdict[str, list[int]] = defaultdict(list)
    summaries: list[tuple[Row, str]] = []
    newest = positions[:COMPANION_SAMPLE]
    for position, review in zip(newest, index.rows.take(newest), strict=True):
        found = keyword_summaries(review, query)
        for word in distinct_words(" ".join(found)):
            companions[word].append(position)
        summaries += [(review, summary) for summary in found[:1] if len(summaries) < QUOTE_CANDIDATES]
    summaries.sort(key=lambda pair: len(pair[1].split()) not in SUMMARY_LENGTHS)
    beside = [
        (word, holders)
        for word, holders in sorted(companions.items(), key=lambda item: (-len(item[1]), item[0]))
        if len(word) > 1 and not has_keyword(query, word)
    ]
    section = {
        "name": keywords[0],
        "search": search,
        "reviews": len(positions),
        "companions": beside[:COMPANIONS],
        "companion_reviews": min(len(positions), COMPANION_SAMPLE),
        "summaries": [
            (review, keyword_passages({"text": summary}, query)[0])
            for review, summary in summaries[:SUMMARIES]
        ],
    }
    if subject := _subject_named(query, subjects):
        quotes = [_quotes(index, subject, side) for side in (PRAISE, COMPLAINT)]
        return section | {"figure": figure_of(index, index.kept, subject), "quotes": quotes}
    reviews = index.rows.take(positions[:QUOTES])
    return section | {"figure": None, "mentions": [(row, keyword_passages(row, query)[0]) for row in reviews]}


def _subject_named(query: Query, subjects: list[str]) -> str | None:
    """The subject that the earliest keyword names."""
    for keywords in query:
        for subject in subjects:
            words = WORD.findall(name_of(subject).lower())
            if len(words) == len(keywords) and all(map(Keyword.matches, keywords, words)):
                return subject
    return None


def _quotes(index: ReviewIndex, subject: str, side: int) -> list[tuple[Row, Passage]]:
    """Of recent reviews, the sentences that the model is surest of and that can be read at a glance."""

    def appeal(mention: Mention) -> tuple[bool, bool, int]:
        fits = mention.side == side and mention.is_about(subject)
        return fits, mention.sentence[1] - mention.sentence[0] in QUOTE_LENGTHS, mention.certainty

    recent = index.rows.take(index.newest_first(index.saying(subject, side))[:QUOTE_CANDIDATES])
    best = [(max(map(Mention._make, row["mentions"]), key=appeal), row) for row in recent if row["mentions"]]
    quotes = []
    for mention, review in sorted(best, key=lambda pair: appeal(pair[0]), reverse=True)[:QUOTES]:
        alongside = [other for other in review["mentions"] if Mention(*other).sentence == mention.sentence]
        quotes.append((review, opinion_passages(review | {"mentions": alongside}, subject, side)[0]))
    return quotes


def thread_overview(catalogue: Catalogue, leading: int) -> Row:
    listings = catalogue.listings
    return {
        "total": len(listings),
        "comments": sum(listing["comments"] for listing in listings),
        "overlooked": sum(listing["overlooked"] for listing in listings),
        "leading": catalogue.largest(range(len(listings)), leading),
    }
