"""Any page that marks up reviews or comments with schema.org."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from crawlers.findings import Findings, Link
from crawlers.markup import attribute, first, fragment, paragraphs, words
from crawlers.page import Page
from crawlers.structured import (
    OWNER,
    Thing,
    counter,
    json_ld,
    microdata,
    one,
    stated_comments,
    text_of,
    types,
)
from crawlers.values import count, matched, number, string
from schemas.records import Comment, Review, Thread

NAME = "schema.org"
ORDER = 50  # many platforms carry this markup too, but without parents

_REVIEWS = {"Review", "UserReview", "CriticReview"}
_COMMENTS = {"Comment", "Answer", "UserComments"}
_POSTINGS = {"DiscussionForumPosting", "SocialMediaPosting", "Question"}
_SAID = ("text", "commentText", "description")
_PAGE_IN_PATH = re.compile(r"/(?:comment-)?page[-/]\d+/?$")
_PAGE_IN_QUERY = ("page", "start")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,2000}>|&#?\w{1,10};")


def read(page: Page) -> Findings | None:
    if "schema.org" not in page.text:
        return None
    # A page that has both forms says the same twice, so the fuller one is taken.
    readings = [_read_things(page, list(things)) for things in (json_ld(page), microdata(page))]
    findings = max(readings, key=lambda found: len(found.comments) + len(found.reviews))
    if not (findings.comments or findings.reviews):
        return None
    url = page.link(page.meta.get("next") or attribute(first(page.html, "a[rel~=next]"), "href"))
    # Whatever number the next page adds to this one's query counts its pages, under any name.
    paging = [*page.notes.get("?paging", ()), *sorted(_numbered(url) - _numbered(page.url or page.address))]
    # On a blog, "next" is the next article.
    if url and thread_id_of(url, paging) in (thread_id_of(own, paging) for own in (page.address, page.url)):
        findings.links = [Link(url)]
        findings.notes["?paging"] = paging
    return findings


def _numbered(url: str | None) -> set[str]:
    return set(re.findall(r"(?:^|&)([^=&]+)=\d+(?=&|$)", urlsplit(url or "").query))


def _first_page(url: str, paging: Sequence[str]) -> str:
    parts, dropped = urlsplit(url), _numbered(url) & {*_PAGE_IN_QUERY, *paging}
    query = "&".join(pair for pair in parts.query.split("&") if pair.partition("=")[0] not in dropped)
    return parts._replace(path=_PAGE_IN_PATH.sub("", parts.path), query=query, fragment="").geturl()


def thread_id_of(url: str | None, paging: Sequence[str] = ()) -> str | None:
    """The address of a thread's first page, without its host."""
    parts = urlsplit(_first_page(url or "", paging))
    address = "?".join(filter(None, (parts.path.strip("/"), parts.query)))
    return (address if len(address) <= 300 else _digest(address)) or None


def blank_review(subject: Thing) -> Review:
    """What the reviews of one product have in common."""
    name, make = text_of(subject), text_of(one(subject, "brand", "manufacturer"))
    dated = re.fullmatch(r"((?:19|20)\d\d) (.+)", name or "")
    year = matched(r"^(\d{4})", text_of(one(subject, "vehicleModelDate", "modelDate"))) or (
        dated and dated[1]
    )
    rest = dated[2] if dated else name
    if dated and rest and not make and " " in rest:
        make = rest.split()[0]
    model = text_of(one(subject, "model")) or (rest and rest.removeprefix(f"{make} "))
    return Review("", make=make, model=model, year=int(year) if year else None)


def stated_reviews(subject: Thing) -> int | None:
    rating = one(subject, "aggregateRating")
    return count(one(rating, "reviewCount")) if isinstance(rating, dict) else None


def _read_things(page: Page, things: list[Thing]) -> Findings:
    findings = Findings(page.site("schema.org"))
    named = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str) and "name" in thing}
    reviews: dict[str | None, Review] = {}
    for thing in things:
        if isinstance(author := one(thing, "author"), dict) and "name" not in author:
            thing["author"] = named.get(str(author.get("@id")), author)
        if types(thing) & _REVIEWS and (text := _plain(one(thing, "reviewBody", "description", "text"))):
            subject = one(thing, "itemReviewed") or thing[OWNER] or {}
            subject = subject if isinstance(subject, dict) else {"name": subject}
            subject = subject if "name" in subject else named.get(str(subject.get("@id")), subject)
            review = _review(page, thing, subject, text, _own_number(thing))
            if reviews.get(review.id, review).text != text:  # so that number was not its own
                review = _review(page, thing, subject, text, None)
            reviews[review.id] = review
            findings.stated_reviews = stated_reviews(subject)
    findings.reviews = list(reviews.values())
    # A lone review with comments is an article, unless the one comment is the shop's answer to it.
    owners = [types(thing[OWNER] or {}) for thing in things if types(thing) & _COMMENTS]
    if not reviews or (len(reviews) == 1 and owners and (owners[1:] or not owners[0] & _REVIEWS)):
        _add_thread(page, things, findings)
    return findings


def _plain(text: object) -> str | None:
    given = string(text)
    return paragraphs(fragment(given)) if given and _TAG.search(given) else given and given.strip()


def _digest(*parts: object) -> str:
    return hashlib.sha256("".join(str(parts).split()).encode()).hexdigest()[:20]


def _own_number(review: Thing) -> str | None:
    given = string(one(review, "@id", "identifier")) or matched(r"(#.+)", string(one(review, "url")))
    return matched(r"([^/#]*\d[^/#]*)/?$", given and given[-200:])


def _review(page: Page, thing: Thing, subject: Thing, text: str, own: str | None) -> Review:
    """With a number of its own it can be edited. Some sites number by place, so author and date count too."""
    author, date = text_of(one(thing, "author")), page.moment(one(thing, "datePublished", "dateCreated"))
    rating = one(thing, "reviewRating") or thing
    rating = rating if isinstance(rating, dict) else {"ratingValue": rating}
    given = one(rating, "ratingValue")
    out_of = matched(r"\d ?(?:/|out of) ?(\d+)", string(given))
    value, best = number(given), number(out_of or one(rating, "bestRating")) or 5
    blank = blank_review(subject)
    return blank._replace(
        text=text,
        id=_digest(
            blank.make,
            blank.model,
            blank.year,
            author,
            str(date),
            own if own and author and date else text.split(),
        ),
        date=date,
        rating=round(value * 5 / best, 3) if value is not None and 0 <= value <= best else None,
        title=text_of(one(thing, "name", "headline")),
        author=author,
        url=page.permalink(string(one(thing, "url"))) or page.address,
    )


def _comment_id(thing: Thing | str) -> str:
    given = thing if isinstance(thing, str) else string(one(thing, "@id", "url", "identifier")) or ""
    own = matched(r"#\D{0,40}(\d+)$", given) or matched(r"#(.+)", given)
    if own or isinstance(thing, str) or (given and given != str(one(thing[OWNER] or {}, "url"))):
        return own or matched(r"(?<![^\W_])(\d+)/?$", given) or given[-200:]
    return _content_id(thing)


def _content_id(thing: Thing) -> str:
    said = (
        text_of(one(thing, "author")),
        one(thing, "dateCreated", "datePublished"),
        _plain(one(thing, *_SAID)),
    )
    return _digest(*said)


def _votes(value: object) -> int | None:
    """Question sites give the net score, which may be below zero."""
    votes = count(value)
    return votes and (-votes if str(value).lstrip().startswith("-") else votes)


def _post(page: Page, thing: Thing, blank: Comment) -> Comment:
    text = string(one(thing, "text", "commentText", "articleBody", "description"))
    up, down = _votes(one(thing, "upvoteCount")), count(one(thing, "downvoteCount"))
    up = counter(thing, "LikeAction") if up is None else up
    return blank._replace(
        author=text_of(one(thing, "author", "creator")),
        created=page.moment(one(thing, "dateCreated", "datePublished", "commentTime")),
        text=text and text.strip(),
        score=None if up is None else float(up - (down or 0)),
        url=page.permalink(string(one(thing, "url", "@id"))) or page.address,
        markup="html" if _TAG.search(text or "") else "plain",
    )


def _add_thread(page: Page, things: list[Thing], findings: Findings) -> None:
    replies = [thing for thing in things if types(thing) & _COMMENTS and one(thing, *_SAID)]
    # Lists of frequent questions use Question and Answer, but name no authors.
    replies = [thing for thing in replies if "Answer" not in types(thing) or "author" in thing]
    postings = [thing for thing in things if types(thing) & _POSTINGS and "author" in thing]
    if not replies and (len(postings) != 1 or not one(postings[0], "text", "articleBody")):
        return
    story = (postings[0] if postings else replies[0][OWNER]) or {}
    title = text_of(one(story, "headline", "name")) or words(first(page.html, "h1", "title"))
    url = page.address and _first_page(page.address, page.notes.get("?paging", ()))
    # A copy that does not say where it came from is known by its title.
    thread_id = page.notes.get("thread") or (page.site("") and thread_id_of(url)) or _digest(title)
    ids = {id(thing): _comment_id(thing) for thing in replies}
    # Some sites give every comment the same address.
    contents = Counter(
        name for name, _ in {(ids[id(thing)], _plain(one(thing, *_SAID))) for thing in replies}
    )
    ids |= {id(thing): _content_id(thing) for thing in replies if contents[ids[id(thing)]] > 1}
    known = {*ids.values(), *page.notes}
    comments = {thread_id: _post(page, story, Comment(thread_id, thread_id, title=title))._replace(url=url)}
    for thing in replies:
        named = one(thing, "parentItem")
        stated = _comment_id(
            string(one(named, "@id", "url")) or "" if isinstance(named, dict) else str(named)
        )
        own = ids[id(thing)]
        parent = stated if stated in known and stated != own else ids.get(id(thing[OWNER]), thread_id)
        comments.setdefault(own, _post(page, thing, Comment(thread_id, own, parent)))
    is_rated = any(comment.score is not None for comment in comments.values())
    findings.threads = [
        Thread(thread_id, title, url, None, "likes" if is_rated else None, stated_comments(story))
    ]
    findings.comments = list(comments.values())
    findings.notes = dict.fromkeys(ids.values()) | {"thread": thread_id}
