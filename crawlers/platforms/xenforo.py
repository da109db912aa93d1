"""XenForo 2 on any host: threads in the flat and the nested theme, and the lists of threads and forums."""

import re

from crawlers.findings import Findings, Link, layout_changed
from crawlers.markup import Element, attribute, classes, drop, first, inner_html, select, words
from crawlers.page import Page
from crawlers.structured import json_ld, stated_comments
from crawlers.values import count, matched, moment, number, unix_time
from schemas.records import Comment, Thread

NAME = "XenForo"

_QUOTES = "blockquote, .bbCodeBlock--quote"
_FURNITURE = ".bbCodeBlock-expandLink, .bbCodeBlock--unfurl .contentRow-main > :not(h3), .message-signature"
_READER = re.compile(r"\s*(?:You|Du|Vous|Tú|Tu|Você|Jij)\b")  # on a page saved by a member
_PAGE = re.compile(r"(?:page-|[?&]page=)(\d+)(?=$|[?#&/])")


def read(page: Page) -> Findings | None:
    if page.html.get("id") != "XF":
        return None
    posts = {name[8:]: post for name, post in page.ids.items() if re.fullmatch(r"js-post-\d+", name)}
    for post in () if posts else select(page.html, ".js-post[data-content^='post-']"):
        posts.setdefault(post.get("data-content")[5:], post)
    template = page.html.get("data-template") or matched(r"template-(\w+)", page.html.get("class")) or ""
    if posts and not template.startswith("forum_"):
        return _read_thread(page, posts)
    if template.startswith("thread_view"):
        raise layout_changed(NAME, "its posts could not be found")
    return _read_listing(page)


def thread_id_in(url: str | None) -> str | None:
    return matched(r"threads/(?:[^/]*\.)?(\d+)(?:[/?#&]|$)", url) or matched(
        r"/[^/]+\.(\d+)/(?:page-\d+)?$", url
    )


def _next_page(page: Page) -> str | None:
    return page.link(page.meta.get("next") or attribute(first(page.html, "a.pageNav-jump--next"), "href"))


def _read_listing(page: Page) -> Findings | None:
    links = []
    for title in select(page.html, ".structItem-title"):
        anchors = [a for a in title.iter("a") if "labelLink" not in classes(a)]
        url = (
            page.link(re.sub(r"(?<=/)(unread|latest).*", "", anchors[-1].get("href", "")))
            if anchors
            else None
        )
        row = next((above for above in title.iterancestors() if "structItem" in classes(above)), None)
        replies = words(first(row, ".structItem-cell--meta dd"))
        latest = attribute(first(row, "time.structItem-latestDate"), "datetime")
        if url:
            links.append(Link(url, "thread", stamp=" ".join(filter(None, (replies, latest))) or None))
    forums = (page.link(anchor.get("href")) for anchor in select(page.html, ".node--forum .node-title a"))
    links += [Link(url, "thread") for url in forums if url]
    if links and (url := _next_page(page)):
        links.append(Link(url, "listing"))
    return Findings(page.site("xenforo"), links=links) if links else None


def _read_thread(page: Page, posts: dict[str, Element]) -> Findings:
    thread_id = (
        matched(r"^thread-(\d+)$", page.html.get("data-content-key"))
        or thread_id_in(page.address)
        or next(filter(None, map(thread_id_in, next(iter(posts.values())).xpath(".//@href"))), None)
    )
    if thread_id is None:
        raise layout_changed(NAME, "it does not say which thread it holds")
    paged = _PAGE.search(page.address or "")
    is_first = "prev" not in page.meta and (not paged or paged[1] == "1")
    leading = next(iter(posts))
    # Some forums repeat the opening post on every page.
    opens = is_first or "message--article" in classes(posts[leading])
    opens = opens or any(words(anchor) == "#1" for anchor in posts[leading].iter("a"))
    opening = leading if opens else page.notes.get("opening")
    heading = first(page.html, "h1.p-title-value", "h1.MessageCard__thread-title", "h1")
    drop(heading, ".label, .label-append")
    title, url = words(heading), page.address and _PAGE.sub("", page.address.partition("#")[0])
    has_reactions = "reactionsBar" in page.text or "likesBar" in page.text  # the second before XenForo 2.1
    has_votes = "contentVote-score" in page.text  # on the answers to a question

    comments = []
    for post_id, post in posts.items():
        parent = (
            _nesting_parent(post) or _quoted(post, post_id, opening, posts, is_first) or opening or thread_id
        )
        comment = _comment(post, Comment(thread_id, post_id, parent, markup="html"), has_reactions)
        if has_votes and (votes := _votes(post)) is not None:
            comment = comment._replace(score=(comment.score or 0) + votes)
        comment = comment._replace(url=url and f"{url.rstrip('/')}/post-{post_id}")
        comments.append(comment._replace(parent_id=None, title=title) if post_id == opening else comment)
    if all(comment.text is None for comment in comments):
        raise layout_changed(NAME, "its posts have no text")

    labels = page.html.iterfind(".//label[@total-reply-count]")
    has_gap = any(
        (count(it.get("total-reply-count")) or 0) > (count(it.get("posts-loaded")) or 0) for it in labels
    )
    section = words(next(iter(select(page.html, ".p-breadcrumbs li")[-1:]), None))
    complete = False if has_gap else None
    thread = Thread(thread_id, title, url, section, "likes", _total(page), complete)
    further = [page.link(url) if not is_first and not page.notes else None, _next_page(page)]
    links = [Link(link) for link in further if link]
    notes = {"opening": opening} if opening else {}
    return Findings(page.site("xenforo"), [thread], comments, links=links, notes=notes)


def _total(page: Page) -> int | None:
    stated = (stated_comments(thing) for thing in json_ld(page))
    shown = matched(r"(?<![\d.,])(\d[\d,]*) repl", words(first(page.html, ".MessageCard__thread-info")))
    return next((total for total in stated if total is not None), count(shown))


def _nesting_parent(post: Element) -> str | None:
    """In the nested theme, replies sit in a wrapper that follows their parent."""
    for wrapper in post.iterancestors() if "nested-level-children" in classes(post) else ():
        for earlier in wrapper.itersiblings("article", preceding=True):
            return matched(r"^js-post-(\d+)$", earlier.get("id"))
    return None


def _quoted(
    post: Element, own: str, opening: str | None, here: dict[str, Element], is_first: bool
) -> str | None:
    """The first post quoted that can be of this thread. Ids grow with time across the whole forum."""
    for quote in select(post, ".bbWrapper .bbCodeBlock--quote"):
        jump = attribute(first(quote, ".bbCodeBlock-title a"), "href")
        source = matched(r"post: ?(\d+)", quote.get("data-source")) or matched(r"goto/post[?&]id=(\d+)", jump)
        is_earlier = source and not is_first and int(opening or 0) <= int(source) < int(own)
        if source != own and (source in here or is_earlier):
            return source
    return None


def _comment(post: Element, blank: Comment, has_reactions: bool) -> Comment:
    body = first(post, ".message-body .bbWrapper", ".message-body")
    # Most posts hold no block, and need no search for one.
    has_blocks = (
        body is not None and next(body.iterdescendants("div", "blockquote", "aside"), None) is not None
    )
    drop(body if has_blocks else None, _FURNITURE)
    time = first(post, ".message-attribution time", ".MessageCard__date-created time", "time.u-dt")
    names = (".message-name", ".MessageCard__user-info__name", "a.username")
    return blank._replace(
        author=post.get("data-author") or words(first(post, *names)),
        created=moment(attribute(time, "datetime")) or unix_time(attribute(time, "data-timestamp")),
        text=inner_html(body, quotes=_QUOTES if has_blocks else None),
        score=_reactions(first(post, "a.reactionsBar-link", ".likesBar a")) if has_reactions else None,
    )


def _votes(post: Element) -> float | None:
    shown = first(post, ".contentVote-score")
    return number(attribute(shown, "data-score") or words(shown))


def _reactions(link: Element) -> float:
    """From "A, B and 3 others", in any language. Names may hold digits of their own."""
    if link is None:
        return 0.0
    between = " ".join(filter(None, (link.text, *(name.tail for name in link))))
    is_own = bool(_READER.match(link.text or ""))
    return float(is_own + len(list(link.iter("bdi"))) + (count(between) or 0))
