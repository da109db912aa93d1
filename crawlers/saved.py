"""Pages and API replies that a user saved to disk."""

import email
import email.policy
from collections import Counter
from pathlib import Path

from w3lib.encoding import html_to_unicode

from crawlers.findings import Findings, Outcome, PageError
from crawlers.page import Page
from crawlers.recognition import no_comments, read_page
from crawlers.sites import web_url
from schemas.records import Batch, Thread


def read_saved(body: bytes, path: Path | str) -> Batch | None:
    """None for a file that is neither a web page nor the JSON of a known platform."""
    page = _unpacked(body) if Path(path).suffix.lower() in (".mht", ".mhtml") else Page(_decoded(body))
    try:
        findings = read_page(page)
        if findings is None:
            if page.html.find("head") is None:
                return None
            raise no_comments()
        if not (findings.comments or findings.reviews or findings.stated_reviews == 0):
            raise _elsewhere(findings, page)
    except PageError as error:
        raise PageError(error.outcome, f"{path}: {error}") from error
    replies = Counter(
        comment.thread_id for comment in findings.comments if comment.parent_id and not comment.cut
    )
    threads = [
        thread._replace(complete=_is_whole(thread, replies[thread.id], findings))
        for thread in findings.threads
    ]
    return Batch(
        findings.site, threads, findings.comments, findings.reviews, note=_gap(threads, replies, findings)
    )


def _decoded(body: bytes) -> str:
    return html_to_unicode(None, body)[1]


def _unpacked(body: bytes) -> Page:
    """A browser's "single file" is a MIME message whose first HTML part is the page."""
    for part in email.message_from_bytes(body, policy=email.policy.default).walk():
        content = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(content, bytes):
            return Page(_decoded(content), web_url(None, part.get("Content-Location")))
    return Page("")


def _is_whole(thread: Thread, replies: int, findings: Findings) -> bool | None:
    if thread.complete is False or any(comment.cut and comment.parent_id for comment in findings.comments):
        return False
    if thread.stated_total is not None:
        return replies >= thread.stated_total
    more = [link for link in findings.links if link.role == "more"]
    return None if more and all(link.api for link in more) else not more


def _gap(threads: list[Thread], replies: Counter[str], findings: Findings) -> str | None:
    if len(findings.reviews) < (findings.stated_reviews or 0):
        return f"holds {len(findings.reviews):,} of the {findings.stated_reviews:,} reviews that the site has"
    if len(threads) == 1 and threads[0].complete is False:
        total = f" of the thread's {threads[0].stated_total:,}" if threads[0].stated_total else ""
        return f"is incomplete: it holds {replies[threads[0].id]:,}{total} comments in full"
    return None


def _elsewhere(findings: Findings, page: Page) -> PageError:
    threads = [link.instead or link.url for link in findings.links if link.role == "thread"]
    if len(threads) == 1:
        advice = f"its comments are in another thread. Save that, or run `chaintree crawl {threads[0]}`."
    elif threads:
        advice = f"this page only lists {len(threads)} threads. Save those, or `chaintree crawl` its address."
    elif findings.links:
        target = page.address or "URL"
        advice = f"the page leaves its content to {findings.platform}. Run `chaintree crawl {target}`."
    else:
        return no_comments()
    return PageError(Outcome.NO_COMMENTS, advice)
