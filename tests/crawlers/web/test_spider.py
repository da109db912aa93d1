"""The real spider in its own process, against servers on 127.0.0.1."""

import gzip
import os
import random
import ssl
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawlers.findings import Outcome
from pipeline.gathering.crawling import crawl_urls
from tests.crawlers import forum
from tests.crawlers.loopback import Site, serving


class Faulty(Site):
    """One request in twelve goes wrong."""

    dice = random.Random(0)

    def answer(self, url, form, headers):
        status, extra, body = super().answer(url, form, headers)
        fault = self.dice.randrange(60)
        if fault == 0:
            time.sleep(0.1)
        faults = {1: (429, {"Retry-After": "0"}, b""), 2: (500, {}, b""), 3: ("reset", {}, b"")}
        return ("cut", extra, body) if fault == 4 and body else faults.get(fault, (status, extra, body))


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_two_thousand_faulty_pages_and_two_kills_end_with_every_record_once(workspace):
    site = Faulty(forum.forum(threads=100, pages=20, posts=3, loops=True), etags=True)
    whole = sum(map(len, site.pages.values()))
    with serving(site) as origin:
        command = [
            sys.executable,
            "-m",
            "pipeline.cli",
            "crawl",
            f"{origin}/forums/",
            "--workspace",
            workspace.root,
        ]
        for victim, requests in (("command", 400), ("crawler", 1500)):
            with psutil.Popen(command, env=os.environ, stderr=subprocess.DEVNULL) as process:
                wait_for(lambda requests=requests: len(site.asked) > requests)
                (child,) = process.children()
                assert not [port for port in child.net_connections() if port.status == psutil.CONN_LISTEN]
                (process if victim == "command" else child).kill()
                assert process.wait() != 0
                wait_for(lambda child=child: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
        (result,) = crawl_urls(workspace, [f"{origin}/forums/"])
        site.sent = 0
        (again,) = crawl_urls(workspace, [f"{origin}/forums/"])
    assert (result.outcome, again.outcome) == (Outcome.UPDATED, Outcome.NOTHING_NEW)
    assert site.sent < whole / 10
    with workspace.store() as store:
        discussions = list(store.discussions())
    ids = sorted(int(comment.id) for discussion in discussions for comment in discussion.comments)
    assert ids == [thread * 100_000 + place for thread in range(1, 101) for place in range(60)]
    assert all(discussion.thread.complete for discussion in discussions)


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "own.pem").write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "own.pem")
    return context


def test_each_source_meets_its_own_guard_and_the_good_one_is_stored(workspace, tmp_path):
    workspace.root.mkdir()
    settings = "[crawl]\npage_megabytes = 1\ntimeout = 2\nretries = 0\ncontact = me@mail.example"
    (workspace.root / "luigi.cfg").write_text(settings, encoding="utf-8")
    local = tmp_path / "local.html"
    local.write_text(forum.thread_page(9, [forum.post(9)]), encoding="utf-8")
    site, other, secured = Site(forum.forum(1, 1, 2)), Site(forum.forum(1, 1, 2)), Site(forum.forum(1, 1, 2))
    with (
        serving(site) as origin,
        serving(other) as elsewhere,
        serving(secured, self_signed(tmp_path)) as tls,
    ):
        site.pages |= {
            "/large": "x" * 2**21,
            "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 2**25)),
            "/slow": lambda request: time.sleep(3) or "",
            "/file": (302, {"Location": local.as_uri()}, ""),
            "/away": (302, {"Location": elsewhere + forum.thread_path(1)}, ""),
        }
        causes = {"/large": "over 1 MB", "/packed": "over 1 MB", "/slow": "in 2 s", "/file": "off the site"}
        causes |= {"/away": "off the site", forum.thread_path(1): "2 new"}
        urls = {origin + path: cause for path, cause in causes.items()} | {tls + "/": "certificate"}
        results = crawl_urls(workspace, urls)
    assert [result.message for result in results if urls[result.source] not in result.detail] == []
    assert [result.ok for result in results].count(True) == 1
    assert other.asked == secured.asked == []
    assert site.asked[0].headers["User-Agent"].startswith("chaintree/")
    assert "me@mail.example" in site.asked[0].headers["User-Agent"]


def test_a_trusted_certificate_serves_only_for_its_own_name(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    packed = gzip.compress(forum.thread_page(1, [forum.post(1)]).encode())
    with serving(Site({"/": (200, {"Content-Encoding": "gzip"}, packed)}), self_signed(tmp_path)) as origin:
        named, numbered = crawl_urls(
            workspace, [origin.replace("127.0.0.1", "localhost") + "/", origin + "/"]
        )
    assert named.new == 1, named.message
    assert "certificate" in numbered.detail
