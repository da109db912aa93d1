"""Sites for tests to crawl: a real server on 127.0.0.1, and a make-believe web that opens no socket."""

import asyncio
import os
import threading
import time
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson
import pytest

from crawlers.findings import Link
from crawlers.web.fetching import Reply
from crawlers.web.hosts import Hosts
from crawlers.web.job import Limits, Source
from crawlers.web.source import crawl_source
from schemas.store import Store


class Asked(NamedTuple):
    url: str
    form: str | None
    headers: dict
    at: float


class Site:
    """`pages` maps an address to text, JSON data, (status, headers, text), or a function that gives one."""

    def __init__(self, pages=None, etags=False):
        self.pages, self.etags, self.asked, self.sent = dict(pages or {}), etags, [], 0

    def answer(self, url, form, headers):
        request = Asked(url, form, headers, time.monotonic())
        self.asked.append(request)
        page = self.pages.get(url, self.pages.get(url.partition("?")[0] + "?*", (404, {}, "Not found")))
        page = page(request) if callable(page) else page
        status, extra, body = page if isinstance(page, tuple) else (200, {}, page)
        if not isinstance(body, bytes):
            body = body.encode() if isinstance(body, str) else orjson.dumps(body)
        if self.etags and status == 200 and form is None:
            extra = {"etag": f'"{zlib.crc32(body)}"', **extra}
            if headers.get("If-None-Match") == extra["etag"]:
                status, body = 304, b""
        self.sent += len(body)
        return status, extra, body

    @property
    def urls(self):
        return [request.url for request in self.asked if not request.url.endswith("/robots.txt")]


class Web(Site):
    """Every name has a public address unless `addresses` says otherwise, and nothing is ever connected to."""

    def __init__(self, store):
        super().__init__()
        self.store, self.addresses = store, {}

    def crawl(self, *links, threads=100, **limits):
        async def resolve(name):
            return self.addresses.get(name, ["1.2.3.4"])

        async def download(url, form, headers):
            await asyncio.sleep(0)
            return Reply(url, *self.answer(url, form, headers))

        self.asked, self.sent = [], 0
        chosen = Limits(**{"delay": 0, "retries": 2} | limits)
        source = Source("test", [Link(it, "thread") if isinstance(it, str) else it for it in links], threads)
        hosts = Hosts(chosen, resolve)
        return asyncio.run(crawl_source(source, chosen, self.store, hosts, download, lambda: None))

    def only(self):
        """The one stored thread, and its posts by id."""
        (discussion,) = self.store.discussions()
        return discussion.thread, {comment.id: comment for comment in discussion.comments}

    def reviews(self):
        return [stored.review for stored in self.store.reviews()]


@pytest.fixture
def web(tmp_path):
    with Store(f"sqlite:///{tmp_path}/web.db") as store:
        yield Web(store)


@pytest.fixture(autouse=True)
def fenced(monkeypatch):
    """Child processes can reach 127.0.0.1 only, and by no proxy."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("fence")), prepend=os.pathsep)
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@contextmanager
def serving(site, context=None):
    """Yields the site's origin. The statuses "reset" and "cut" hang up before or within the body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            form = (
                self.rfile.read(int(self.headers["Content-Length"])).decode()
                if self.command == "POST"
                else None
            )
            status, headers, body = site.answer(urlsplit(self.path).geturl(), form, dict(self.headers))
            self.close_connection = status in ("reset", "cut")
            if status != "reset":
                lines = [f"HTTP/1.1 {200 if status == 'cut' else status} -", f"Content-Length: {len(body)}"]
                head = "\r\n".join([*lines, *(f"{name}: {value}" for name, value in headers.items()), "", ""])
                self.wfile.write(head.encode() + body[: len(body) // 2 if status == "cut" else None])

        do_POST = do_GET

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, request, address):
            pass  # a crawler that was killed, or that hung up

    with Server(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' * bool(context)}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
