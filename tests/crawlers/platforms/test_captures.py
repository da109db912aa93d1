"""Real pages, against the counts and ids that were taken from them independently."""

import csv
import json
import random
import re
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from lxml import etree

from crawlers.findings import Outcome, PageError
from crawlers.markup import parse
from crawlers.saved import read_saved
from pipeline.gathering.crawling import crawl_urls
from tests.crawlers.loopback import Site, serving

# These counts include the opening post, and a quote of it counts as a parent, which the records cannot show.
FORUMS = ("macrumors/forum", "androidcentral/forum", "xenforo/", "discourse/")
QUOTES_OF_THE_OPENING = {"xenforo/freebsd-thread-page1.html": 2}
REFUSED = {
    "cars.com/cloudflare-challenge-2026-07.html": (Outcome.BLOCKED, "bot check"),
    "androidcentral/article-motorola-2022-12.html": (Outcome.UNSUPPORTED, "forums.androidcentral.com"),
    "businessinsider/article-no-comments-2025-04.html": (Outcome.NO_COMMENTS, "no comments"),
    "viafoura/newsweek-article.html": (Outcome.NO_COMMENTS, "Viafoura"),
    "slashdot/front-page-2026-03.html": (Outcome.NO_COMMENTS, "lists 15 threads"),
    "hackernews/newest.html": (Outcome.NO_COMMENTS, "lists 30 threads"),
}


@pytest.fixture(scope="module")
def captures(shared):
    with (shared / "sites/SOURCES.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return {row["file"][9:]: row | {"body": (shared / "sites" / row["file"]).read_bytes()} for row in rows}


def readable(captures):
    return {name: row for name, row in captures.items() if row["items"] and name not in REFUSED}


def test_counts_and_ids(captures):
    assert len(readable(captures)) >= 25
    for name, row in readable(captures).items():
        batch = read_saved(row["body"], name)
        if batch.reviews:
            assert len(batch.reviews) == (29 if "woocommerce" in name else int(row["items"])), name
            continue
        posts = [post for post in batch.comments if post.parent_id or name.startswith(FORUMS)]
        top = {batch.comments[0].thread_id} | {post.id for post in batch.comments if not post.parent_id}
        nested = sum(post.parent_id not in {None, *top} for post in posts) + QUOTES_OF_THE_OPENING.get(
            name, 0
        )
        found = (str(len(posts)), str(nested), posts[0].id, posts[-1].id)
        assert found == (row["items"], row["with_parent"], row["first_id"], row["last_id"]), name


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (rb' data-[\w-]+="[^"]*"', b""),
        (rb'href="/(?!/)', b'href="https://copy.example/'),
        (rb"<link[^>]*canonical[^>]*>|<meta[^>]*og:url[^>]*>", b""),
    ],
    ids=["no data attributes", "absolute links", "no address"],
)
def test_pages_as_other_programs_save_them(captures, pattern, replacement):
    def facts(body):
        batch = read_saved(body, "a.html")
        return [(post.author, post.score) for post in batch.comments[1:]], [
            review.id for review in batch.reviews
        ]

    for name, row in readable(captures).items():
        if name.endswith(".html"):
            assert facts(re.sub(pattern, replacement, row["body"])) == facts(row["body"]), name


def test_pages_without_records_name_the_cause(captures):
    for name, (outcome, cause) in REFUSED.items():
        with pytest.raises(PageError, match=cause) as refusal:
            read_saved(captures[name]["body"], name)
        assert refusal.value.outcome == outcome


def test_a_page_and_its_api_agree(captures):
    page, reply = (
        {
            (it.id, it.parent_id, it.author, it.score, it.created.replace(microsecond=0))
            for it in batch.comments[1:]
        }
        for name in ("lemmy/post-21018364.html", "lemmy/comment-list-21018364.json")
        for batch in [read_saved(captures[name]["body"], name)]
    )
    assert page == reply


@pytest.mark.parametrize("paths", ["own", "other"])
def test_crawled_and_saved_copies_land_on_the_same_rows(captures, workspace, paths):
    chosen = {name: row for name, row in readable(captures).items() if not name.startswith("reddit/")}
    del chosen["lemmy/comment-list-21018364.json"]  # the same rows as the page's, in Markdown
    site = Site()
    for name, row in chosen.items():
        is_own = paths == "own" and row["url"].startswith("http")
        site.pages[urlsplit(row["url"]).path if is_own else f"/copies/{name}"] = row["body"]
    with serving(site) as origin:
        results = crawl_urls(workspace, [origin + path for path in site.pages])
    assert [result.message for result in results if not result.ok] == []
    with workspace.store() as store:
        before = store.totals(), [discussion.thread for discussion in store.discussions()]
        assert store.write(read_saved(row["body"], name) for name, row in chosen.items()).changed == 0
        assert before == (store.totals(), [discussion.thread for discussion in store.discussions()])


def test_an_article_is_followed_to_its_own_thread(captures, web):
    article = captures["macrumors/article-pencil-2022-08.html"]
    thread = "https://forums.macrumors.com/threads/second-generation-apple-pencil-rumored-for-march-of-2017.2028236/"
    web.pages = {
        article["url"]: article["body"],
        thread: captures["macrumors/forum-thread-icloud.html"]["body"],
    }
    assert web.crawl(article["url"]).new == 19
    assert web.urls == [article["url"], thread]


@pytest.mark.parametrize(
    ("rules", "url", "refused"),
    [
        ("dailykos", "https://www.dailykos.com/stories/2019/7/1/1/a", True),
        ("slashdot", "https://slashdot.org/comments.pl?sid=1", True),
        ("slashdot", "https://slashdot.org/story/19/07/01/1/a", False),
    ],
)
def test_real_robots_files(captures, web, rules, url, refused):
    row = captures[f"{rules}/robots-2019.txt"]
    web.pages[row["url"]] = row["body"]
    assert (web.crawl(url).outcome == Outcome.ROBOTS) == refused


def damaged(name, body, chance):
    """Without some attributes and elements, or with some JSON values of another kind."""
    if name.endswith(".html"):
        root, _ = parse(body.decode("utf-8", "replace"))
        for element in list(root.iter("*"))[1:]:
            if (draw := chance.random()) < 0.05:
                element.attrib.clear()
            elif draw < 0.07:
                element.getparent().remove(element)
        return etree.tostring(root, method="html", encoding="utf-8")

    def swapped(fields):
        if fields and chance.random() < 3000 / len(body):
            fields[chance.choice(list(fields))] = chance.choice(
                [None, "", "\0", -1, 1e30, 10**30, [], {}, [[]]]
            )
        return fields

    return json.dumps(json.loads(body, object_hook=swapped)).encode()


def test_damaged_real_pages_are_stored_or_refused(captures, workspace):
    chance, stored = random.Random(0), 0
    with workspace.store() as store:
        for name, row in list(readable(captures).items()) * 3:
            with suppress(PageError):
                batch = read_saved(damaged(name, row["body"], chance), name)
                stored += bool(batch and store.write([batch]))
        assert stored > 20
        for discussion in store.discussions():
            assert [post.parent_id for post in discussion.comments].count(None) == 1
