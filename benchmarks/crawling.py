"""`chaintree crawl` beside bare Scrapy spiders that store nothing, on an invented forum on loopback.

python -m benchmarks.crawling [THREADS]
"""

import sys
import tempfile
from collections.abc import Iterator
from typing import Any

PAGES, POSTS, CONNECTIONS = 10, 20, 4


def bare_spider(parser: str, url: str) -> None:
    """Reads each page with chaintree's parser, or picks the same fields with Scrapy's selectors."""
    from scrapy import Spider
    from scrapy.crawler import AsyncCrawlerProcess

    def with_our_parser(response: Any) -> Iterator[Any]:
        from crawlers.page import Page
        from crawlers.recognition import read_page

        findings = read_page(Page(response.text, response.url), "XenForo")
        assert findings
        counts.append(len(findings.comments))
        for link in findings.links:
            if link.url.startswith("http://127.0.0.1"):
                yield response.follow(link.url, with_our_parser)

    def with_selectors(response: Any) -> Iterator[Any]:
        fields = ("::attr(id)", "::attr(data-author)", "time::attr(datetime)", ".message-body .bbWrapper")
        fields += ("blockquote::attr(data-source)", "a.reactionsBar-link::text")
        counts.append(len([[post.css(field).get() for field in fields] for post in response.css(".js-post")]))
        links = ".structItem-title a:not(.labelLink)::attr(href), link[rel=next]::attr(href)"
        yield from response.follow_all(response.css(links).getall(), with_selectors)

    class Bare(Spider):
        name = "bare"
        parse = staticmethod(with_our_parser if parser == "ours" else with_selectors)

    counts: list[int] = []
    settings = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": CONNECTIONS,
        "LOG_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
    }
    process = AsyncCrawlerProcess(
        settings | {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    )
    process.crawl(Bare, start_urls=[url])
    process.start()
    assert sum(counts) == int(sys.argv[4]), sum(counts)


def main(threads: int) -> None:
    from benchmarks.measuring import CHAINTREE, run_process
    from schemas.store import Store
    from tests.crawlers.forum import forum
    from tests.crawlers.loopback import Site, serving

    site, posts = Site(forum(threads, PAGES, POSTS)), threads * PAGES * POSTS
    with serving(site) as origin, tempfile.TemporaryDirectory() as folder:
        url = f"{origin}/forums/"
        bare = [sys.executable, "-m", "benchmarks.crawling", "--bare"]
        ours = [CHAINTREE, "crawl", url, "--threads", threads, "--workspace"]
        runs = [
            ("bare spider, same parser", [*bare, "ours", url, posts], False),
            ("bare spider, selectors", [*bare, "selectors", url, posts], False),
            ("chaintree crawl", [*ours, f"{folder}/plain"], False),
            ("  again", [*ours, f"{folder}/plain"], False),
            ("chaintree crawl, ETags", [*ours, f"{folder}/tagged"], True),
            ("  again", [*ours, f"{folder}/tagged"], True),
        ]
        print(f"{len(site.pages):,} pages, {posts:,} posts")
        for name, command, site.etags in runs:
            site.asked, site.sent = [], 0
            usage = run_process(*command)
            print(
                f"{name:26}{usage.seconds:6.2f} s {len(site.asked):6,} requests "
                f"{len(site.asked) / usage.seconds:5.0f}/s {site.sent:12,} bytes {usage.megabytes:5.0f} MB"
            )
        with Store(f"sqlite:///{folder}/plain/chaintree.db") as store:
            assert store.totals()["comments"] == posts - threads


if __name__ == "__main__":
    if sys.argv[1:2] == ["--bare"]:
        bare_spider(*sys.argv[2:4])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
