"""An invented forum in XenForo's markup, of any size."""

OLD = "2020-03-01T10:00:00+0100"


def document(body, head="", template="thread_view"):
    return f'<html id="XF" data-template="{template}"><head>{head}</head><body>{body}</body></html>'


def post(number, text=None, likes=0, date=OLD, quotes=None):
    quote = (
        f'<blockquote class="bbCodeBlock bbCodeBlock--quote" data-source="post: {quotes}">Earlier words'
        '<div class="bbCodeBlock-expandLink">Click to expand...</div></blockquote>'
    )
    reactions = f'<a class="reactionsBar-link"><bdi>user99</bdi> and {likes - 1} others</a>' if likes else ""
    words = text or f"Post {number} says that the <b>wiring loom</b> chafes behind the glove box. " * 4
    return (
        f'<article class="message js-post" id="js-post-{number}" data-author="user{number % 7}">'
        f'<header class="message-attribution"><time class="u-dt" datetime="{date}"></time></header>'
        f'<article class="message-body"><div class="bbWrapper">{quote if quotes else ""}{words}</div>'
        f"</article>"
        '<aside class="message-signature"><div class="bbWrapper">Sent from my garage</div></aside>'
        f'<div class="reactionsBar">{reactions}</div></article>'
    )


def thread_path(thread, page=1):
    return f"/threads/topic.{thread}/" + (f"page-{page}" if page > 1 else "")


def thread_page(thread, posts, page=1, following=None, total=None):
    head = f'<link rel="canonical" href="https://forum.example{thread_path(thread, page)}">'
    if following:
        head += f'<link rel="next" href="{following}">'
    if total is not None:
        posting = f'{{"@type": "DiscussionForumPosting", "commentCount": {total}}}'
        head += f'<script type="application/ld+json">{posting}</script>'
    return document(f'<h1 class="p-title-value">Topic {thread}</h1>{"".join(posts)}', head)


def listing(replies, following=None):
    rows = (
        f'<div class="structItem"><div class="structItem-title"><a class="labelLink"'
        f' href="?prefix_id=1">Help</a>'
        f'<a href="{thread_path(thread)}">Topic</a></div><div class="structItem-cell--meta">'
        f"<dd>{count}</dd></div></div>"
        for thread, count in replies.items()
    )
    return document("".join(rows), f'<link rel="next" href="{following}">' if following else "", "forum_view")


def forum(threads, pages, posts, origin="", loops=False):
    """By address. Post ids are 100,000 times the thread's plus the post's place. /forums/ lists 20 a page."""
    site = {}
    for thread in range(1, threads + 1):
        for page in range(1, pages + 1):
            numbers = range(thread * 100_000 + (page - 1) * posts, thread * 100_000 + page * posts)
            following = (
                thread_path(thread, page + 1) if page < pages else thread_path(thread) if loops else None
            )
            shown = [
                post(n, likes=n % 4, quotes=n - 1 if n % 3 == 2 and n % 100_000 else None) for n in numbers
            ]
            site[origin + thread_path(thread, page)] = thread_page(
                thread, shown, page, following, pages * posts - 1
            )
    for start in range(0, threads, 20):
        listed = dict.fromkeys(range(start + 1, min(start + 20, threads) + 1), pages * posts - 1)
        following = f"/forums/{start + 20}" if start + 20 < threads else "/forums/" if loops else None
        site[f"{origin}/forums/{start or ''}"] = listing(listed, following)
    return site
