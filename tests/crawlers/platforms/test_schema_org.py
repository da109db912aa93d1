"""All pages here are invented."""

import orjson
import pytest

from crawlers.saved import read_saved

HEAD = '<html><head><link rel="canonical" href="https://shop.example/item/"></head>'


def script(data):
    block = orjson.dumps({"@context": "https://schema.org"} | data).decode()
    return f'<script type="application/ld+json">{block}</script>'


def test_reviews_in_a_graph_beside_a_broken_block():
    car = {
        "@type": "Car",
        "@id": "#car",
        "name": "2020 Alder Finch",
        "aggregateRating": {"reviewCount": "12"},
    }
    review = {"@type": ["http://schema.org/Review"], "itemReviewed": {"@id": "#car"}, "author": "reader"}
    review |= {
        "description": "Fast &amp; <b>quiet</b>",
        "reviewRating": {"ratingValue": "8,5", "bestRating": 10},
    }
    page = (
        HEAD
        + '<script type="application/ld+json">{broken</script>'
        + script({"@graph": [car, review, review]})
    )
    batch = read_saved(page.encode(), "a.html")
    (found,) = batch.reviews
    assert (found.text, found.rating, found.author, *found[2:5]) == (
        "Fast & quiet",
        4.25,
        "reader",
        "Alder",
        "Finch",
        2020,
    )
    assert "1 of the 12" in batch.note


def test_reviews_in_microdata():
    page = f"""{HEAD}<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Wiper</h1>
        <div itemprop="review" itemscope itemtype="https://schema.org/Review"><a itemprop="author"
        href="/u">reader</a>
        <meta itemprop="datePublished" content="2024-01-02"><div itemprop="reviewRating" itemscope>
        <span itemprop="ratingValue">4</span></div><div itemprop="reviewBody"><p>One.</p><p>Two.</p>
        </div></div></div>"""
    (found,) = read_saved(page.encode(), "a.html").reviews
    assert (found.text, found.rating, found.author, found.model, found.date.day) == (
        "One.\nTwo.",
        4,
        "reader",
        "Wiper",
        2,
    )


def test_comments_nested_and_by_parent_item_over_two_pages(web):
    def comment(number, **more):
        return {
            "@type": "Comment",
            "@id": f"/item/#comment-{number}",
            "text": "1 < 2",
            "upvoteCount": number,
        } | more

    def page(*comments):
        return HEAD + script(
            {"@type": "Article", "headline": "Wipers", "commentCount": 3, "comment": comments}
        )

    web.pages["https://shop.example/item/"] = (
        page(comment(1, comment=comment(2))) + '<a rel="next" href="?page=2">'
    )
    web.pages["https://shop.example/item/?page=2"] = page(comment(3, parentItem={"@id": "/item/#comment-2"}))
    web.crawl("https://shop.example/item/")
    thread, posts = web.only()
    assert {key: post.parent_id for key, post in posts.items()} == {
        "item": None,
        "1": "item",
        "2": "1",
        "3": "2",
    }
    assert (thread.complete, posts["3"].score, posts["3"].markup) == (True, 3, "plain")


def test_nested_microdata_comments_keep_their_own_words():
    item = (
        '<div id="c{0}" itemprop="comment" itemscope itemtype="http://schema.org/Comment">'
        '<p itemprop="text">{0}</p>'
    )
    page = HEAD + item.format(1) + item.format(2) + "</div></div>"
    assert [(it.id, it.parent_id, it.text) for it in read_saved(page.encode(), "a.html").comments[1:]] == [
        ("1", "item", "1"),
        ("2", "1", "2"),
    ]


def test_comments_that_share_an_address_stay_apart():
    comments = [
        {"@type": "Comment", "url": "/item/#comments", "text": text, "upvoteCount": votes}
        for text, votes in (("One", "-2"), ("Two", "1,200"))
    ]
    posts = read_saved((HEAD + script({"@type": "Article", "comment": comments})).encode(), "a.html").comments
    assert [(it.text, it.score) for it in posts[1:]] == [("One", -2), ("Two", 1200)]


def test_loosely_written_json_ld():
    review = {"@type": "review", "reviewBody": "Fine", "ratingValue": 4, "author": {"@id": "#ann"}}
    block = script({"@graph": [review, {"@id": "#ann", "name": "Ann"}]})
    block = block.replace('json">', 'json; charset=utf-8">//<![CDATA[\n').replace("</s", ";\n//]]></s")
    (found,) = read_saved((HEAD + block).encode(), "a.html").reviews
    assert (found.text, found.rating, found.author) == ("Fine", 4, "Ann")


def numbered_review(text, rating, author="Ann"):
    review = {"@type": "Review", "@id": "/item/#review-7", "author": author, "datePublished": "2024-01-01"}
    return review | {"reviewBody": text, "reviewRating": {"ratingValue": rating}}


def test_a_review_with_a_number_is_edited_in_place_but_never_by_another_owner(web):
    for review in (("Good", 5), ("Good until it failed", "2/10"), ("Fine", "4 out of 5", "Bo")):
        web.pages["https://shop.example/item/"] = HEAD + script(numbered_review(*review))
        web.crawl("https://shop.example/item/")
    assert [(it.text, it.rating) for it in web.reviews()] == [("Good until it failed", 1), ("Fine", 4)]


def test_reviews_that_share_a_number_stay_apart():
    page = HEAD + script({"@graph": [numbered_review("Good", 5), numbered_review("Bad", 1)]})
    assert len({review.id for review in read_saved(page.encode(), "a.html").reviews}) == 2


def test_an_editors_review_does_not_hide_the_comments_on_it():
    article = {"@type": "Article", "comment": [{"@type": "Comment", "text": "Agreed"}]}
    batch = read_saved((HEAD + script({"@graph": [numbered_review("Good", 5), article]})).encode(), "a.html")
    assert (len(batch.reviews), batch.comments[1].text) == (1, "Agreed")


@pytest.mark.parametrize(
    ("paths", "comments"),
    [
        (["/t/6", "/t/6?p=2", "/t/6?p=3"], 3),
        (["/topic?id=5", "/topic?page=2&id=5", "/topic?page=3&id=5"], 3),
        (["/?p=5", "/?p=6"], 1),
    ],
)
def test_the_next_page_is_followed_under_any_name_but_not_the_next_article(web, paths, comments):
    for number, path in enumerate(paths):
        story = {"@type": "Article", "comment": {"@type": "Comment", "@id": f"#c{number}", "text": "Words"}}
        links = "".join(f'<a rel="next" href="{following}">' for following in paths[number + 1 :][:1])
        web.pages[f"https://shop.example{path}"] = script(story) + links
    web.crawl(f"https://shop.example{paths[0]}")
    thread, posts = web.only()
    assert (thread.url, len(posts) - 1) == (f"https://shop.example{paths[0]}", comments)
