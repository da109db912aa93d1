"""Invented threads in Slashdot's markup, and invented reviews in that of Cars.com."""

import calendar
from collections.abc import Sequence
from html import escape

from crawlers.platforms.cars_com import research_url
from crawlers.platforms.slashdot import ZONE
from schemas.records import Comment, Review

NEWS = "https://invented-news.example"
CARS = "https://invented-cars.example"
PER_PAGE = 15


def _document(title: str, address: str, body: str) -> str:
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<link rel="canonical" href="{address}"></head><body>'
        f"<p>Everything on this site is invented, for the chaintree demo.</p>{body}</body></html>"
    )


def _when(post: Comment) -> str:
    assert post.created
    local = post.created.astimezone(ZONE)
    clock = f"{local.hour % 12 or 12:02}:{local.minute:02}{'AM' if local.hour < 12 else 'PM'}"
    return (
        f"on {calendar.day_name[local.weekday()]} {calendar.month_name[local.month]} {local:%d, %Y} @{clock}"
    )


def _story(thread: Sequence[Comment]) -> str:
    story = thread[0]
    return (
        f'<article data-fhtype="story"><h2><span class="story-title"><a href="/story/{story.id}">'
        f'{escape(story.title or "")}</a></span> <span class="comment-bubble">{len(thread) - 1}</span></h2>'
        f'<span class="story-byline">Posted by {story.author} {_when(story)}</span>'
        f'<div class="body"><div class="p">{escape(story.text or "")}</div></div></article>'
    )


def front_page(threads: Sequence[Sequence[Comment]], number: int) -> str:
    shown = "".join(map(_story, threads[number * PER_PAGE : (number + 1) * PER_PAGE]))
    if (number + 1) * PER_PAGE < len(threads):
        shown += f'<a class="prevnextbutact" href="/?page={number + 1}">Older</a>'
    return _document("Invented news", f"{NEWS}/", shown)


def comment(post: Comment, *, in_full: bool) -> str:
    cid, label = post.id, f", {post.moderation}" if post.moderation else ""
    return (
        f'<div id="comment_top_{cid}"><h4><a id="comment_link_{cid}" '
        f'href="/comments.pl?sid={post.thread_id}&amp;cid={cid}">{escape(post.title or "")}</a> '
        f'<span id="comment_score_{cid}">(Score:{post.score}{label})</span></h4>'
        f'<span class="by">by <a href="/~{post.author}">{post.author}</a></span> '
        f'<span id="comment_otherdetails_{cid}">{_when(post) if in_full else ""}</span></div>'
        f'<div id="comment_body_{cid}"><p>{escape((post.text or "")[: None if in_full else 60])}</p></div>'
    )


def story_page(thread: Sequence[Comment]) -> str:
    """As on the real site, comments with a low score are cut short, and have to be asked for."""
    replies: dict[str | None, str] = {}
    for post in reversed(thread[1:]):
        in_full = (post.score or 0) >= 2
        replies[post.parent_id] = (
            f'<li id="tree_{post.id}" class="comment {"full" if in_full else "oneline"}">'
            f"{comment(post, in_full=in_full)}<ul>{replies.get(post.id, '')}</ul></li>"
        ) + replies.get(post.parent_id, "")
    total = f'<span class="totalcommentcnt">{len(thread) - 1}</span> comments'
    body = f"{_story(thread)}{total}<ul>{replies.get(thread[0].id, '')}</ul>"
    return _document(thread[0].title or "", f"{NEWS}/story/{thread[0].id}", body)


def car_index(cars: Sequence[tuple[str, str, int]]) -> str:
    links = (
        f'<li><a href="{research_url(*car, origin="")}">{car[2]} {car[0]} {car[1]}</a></li>' for car in cars
    )
    return _document("Invented cars", f"{CARS}/research/", f"<ul>{''.join(links)}</ul>")


def reviews_page(car: tuple[str, str, int], reviews: Sequence[Review], number: int) -> str:
    shown = "".join(
        f'<div class="consumer-review-container"><spark-rating rating="{review.rating}"></spark-rating>'
        f'<h3 class="title">{escape(review.title or "")}</h3><div class="review-byline">'
        f"<div>{review.date:%m/%d/%Y}</div><div>By {review.author}</div></div>"
        f'<p class="review-body">{escape(review.text)}</p></div>'
        for review in reviews[(number - 1) * PER_PAGE : number * PER_PAGE]
    )
    title = f"{car[2]} {car[0]} {car[1]} consumer reviews"
    body = f'<h1>{title}</h1><div class="vehicle-reviews-page"><p>({len(reviews)} reviews)</p>{shown}</div>'
    return _document(title, research_url(*car, origin=CARS), body)
