"""Serves the invented site on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs

import orjson

from crawlers.platforms.cars_com import research_url
from pipeline.demo import inventing, pages


@contextmanager
def serve() -> Iterator[list[str]]:
    """Yields the addresses of the news site's front page and of the list of cars."""
    threads = inventing.threads()
    posts = {post.id: post for thread in threads for post in thread}
    cars = [(make, model, year) for make, model in inventing.CARS for year in inventing.YEARS]
    site = {"/robots.txt": "User-agent: *\nDisallow: /comments.pl\n", "/research/": pages.car_index(cars)}
    site |= {f"/story/{thread[0].id}": pages.story_page(thread) for thread in threads}
    for number in range(len(threads) // pages.PER_PAGE + 1):
        site[f"/?page={number}" if number else "/"] = pages.front_page(threads, number)
    for car in cars:
        reviews, path = inventing.reviews(*car), research_url(*car, origin="")
        for number in range(1, len(reviews) // pages.PER_PAGE + 3):
            site[path if number == 1 else f"{path}?page={number}"] = pages.reviews_page(car, reviews, number)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path in site:
                self.answer(site[self.path].encode(), "text/html")
            else:
                self.send_error(404)

        def do_POST(self) -> None:
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            wanted = (posts[cid] for cid in form.get("cids", []) if cid in posts)
            html = {f"comment_{post.id}": pages.comment(post, in_full=True) for post in wanted}
            self.answer(orjson.dumps({"html": html}), "application/json")

        def answer(self, body: bytes, kind: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield [f"http://127.0.0.1:{server.server_port}{path}" for path in ("/", "/research/")]
        finally:
            server.shutdown()
