"""All pages and replies here are invented."""

from datetime import UTC, datetime
from itertools import accumulate
from urllib.parse import parse_qs

import orjson
import pytest

from crawlers.findings import PageError
from crawlers.saved import read_saved

STORY = "https://tech.slashdot.org/story/24/07/01/1200/invented"
PARENTS = {11: 0, 12: 11, 13: 12, 20: 13, 21: 0}


def comment(cid, full=True):
    return f"""<div id="comment_top_{cid}"><a id="comment_link_{cid}"
        href="//slashdot.org/comments.pl?sid=5&amp;cid={cid}">Re:</a>
        <span id="comment_score_{cid}">(<a><span>Score:</span>-1</a>, Troll)</span>
        <span class="by"><span>by </span>Anonymous Coward</span>
        <span id="comment_otherdetails_{cid}">{"on Monday July 01, 2024 @12:05AM" * full}</span></div>
        <div id="comment_body_{cid}"><div class="quote">Theirs</div>It's mi{"ne: {a: 1}" * full}</div>
        <div class="sig">Signature</div>"""


PAGE = f"""<html><head><link rel="canonical" href="{STORY}"></head><span class="totalcommentcnt">5</span><ul>
    <li id="tree_11" class="comment full">{comment(11)}<ul><li id="tree_12" class="comment hidden"><ul>
    <li id="tree_13" class="comment oneline">{comment(13, False)}</li></ul></li></ul></li></ul>"""


def ajax(request, spell=orjson.dumps):
    """Gives one unseen comment at a time."""
    form = parse_qs(request.form)
    assert (form["op"], form["discussion_id"]) == (["comments_fetch"], ["5"])
    seen = set(accumulate(map(int, form["d2_seen"][0].split(",")))) if "d2_seen" in form else set(PARENTS)
    new = sorted(set(PARENTS) - seen)[:1]
    html = {f"comment_{cid}": comment(cid) for cid in new or form.get("cids", [])}
    update = {"new_cids_order": new, "new_cids_data": [{"pid": PARENTS[cid]} for cid in new]}
    return spell({"html": html, "update_data": update, "eval_first": "alert('no')"})


def as_script(reply):
    return repr(reply).replace("'html':", "html:").replace("'pid':", "pid :")


def test_a_saved_story():
    batch = read_saved(PAGE.encode(), "story.html")
    _, full, hidden, cut = batch.comments
    assert (batch.site, batch.threads[0].complete, batch.threads[0].rating_system) == (
        "slashdot.org",
        False,
        "slashdot",
    )
    assert (full.author, full.score, full.moderation) == ("Anonymous Coward", -1, "Troll")
    assert full.created == datetime(2024, 7, 1, 4, 5, tzinfo=UTC)
    assert full.text == "<blockquote>Theirs</blockquote>It's mine: {a: 1}"
    assert (hidden.text, hidden.score, hidden.cut, cut.parent_id, cut.cut) == (None, None, True, "12", True)
    assert "1 of the thread's 5" in batch.note


@pytest.mark.parametrize("spell", [orjson.dumps, as_script])
def test_cut_hidden_and_missing_comments_are_fetched_and_stay_whole(web, spell):
    web.pages = {STORY: PAGE, "https://tech.slashdot.org/ajax.pl": lambda request: ajax(request, spell)}
    assert web.crawl(STORY).incomplete == 0
    del web.pages["https://tech.slashdot.org/ajax.pl"]
    assert web.crawl(STORY).changed == 0
    thread, posts = web.only()
    assert thread.complete
    for cid, parent in PARENTS.items():
        post = posts[str(cid)]
        assert (post.parent_id, post.cut, post.created.year) == (str(parent or 5), False, 2024)
        assert post.text.endswith("mine: {a: 1}")


@pytest.mark.parametrize("reply", [(403, {}, ""), (501, {}, ""), PAGE, "{'unclosed"])
def test_without_the_call_the_page_is_kept_as_incomplete(web, reply):
    web.pages = {STORY: PAGE, "https://tech.slashdot.org/ajax.pl": reply}
    result = web.crawl(STORY)
    assert (result.ok, result.incomplete, len(web.only()[1])) == (True, 1, 4)


def test_comments_that_are_counted_but_not_found_are_a_changed_layout():
    page = (
        '<html><article data-fhtype="story"></article><span class="totalcommentcnt">5</span>'
        '<a href="/comments.pl?sid=5">'
    )
    with pytest.raises(PageError, match="layout may have changed"):
        read_saved(page.encode(), "story.html")
