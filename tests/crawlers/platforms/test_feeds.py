import pytest

from tests.crawlers import forum

HOME = "https://forum.example"
THREAD = HOME + forum.thread_path(1)
FEEDS = [
    (
        f"<rss><channel><item><link>https://example.org/</link><comments>{THREAD}#comments</comments></item>"
        f"</channel></rss>"
    ),
    (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/e"/>'
        f'<link href="{THREAD}"/></entry></feed>'
    ),
    f'<rdf:RDF xmlns:rdf="r" xmlns="http://purl.org/rss/1.0/"><item><link>{THREAD}</link></item></rdf:RDF>',
    f"<rss><channel><item><guid>{THREAD}</guid></item></channel></rss>",
]


@pytest.mark.parametrize("feed", FEEDS, ids=["rss", "atom", "rdf", "guid"])
def test_a_front_page_leads_to_its_feed_and_that_to_threads(web, feed):
    web.pages = forum.forum(1, 1, 2, HOME) | {
        f"{HOME}/feed": '<?xml version="1.0" encoding="ISO-8859-1"?>' + feed
    }
    web.pages[f"{HOME}/"] = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    assert web.crawl(f"{HOME}/", threads=1).new == 2


def test_a_feed_reads_no_local_file(web, tmp_path):
    (tmp_path / "address").write_text(THREAD, encoding="utf-8")
    entity = f'<!DOCTYPE rss [<!ENTITY local SYSTEM "{(tmp_path / "address").as_uri()}">]>'
    web.pages[f"{HOME}/feed"] = f"{entity}<rss><channel><item><link>&local;</link></item></channel></rss>"
    assert not web.crawl(f"{HOME}/feed").ok
    assert web.urls == [f"{HOME}/feed"]


def test_a_feed_of_another_sites_threads_says_so(web):
    web.pages["https://feeds.example.org/all"] = FEEDS[1]
    assert "another site" in web.crawl("https://feeds.example.org/all").detail
    assert len(web.urls) == 1
