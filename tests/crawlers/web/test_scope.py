"""The guards, as pure functions and on a make-believe web: nothing here opens a socket."""

import pytest

from crawlers.findings import Link, Outcome
from crawlers.web.scope import Scope, is_public
from tests.crawlers import forum

THREAD = "https://forum.example.com/threads/topic.1/"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::7f00:1", "2002:a00:1::"),
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


def test_public_addresses():
    assert all(map(is_public, ["1.2.3.4", "2600::1", "64:ff9b::102:304"]))


@pytest.mark.parametrize(
    ("url", "covered"),
    [
        ("https://www.example.com/a", True),
        ("http://forum.example.com/", True),
        ("https://forum.example.com:8443/", False),
        ("https://example.com.elsewhere.org/", False),
        ("https://notexample.com/", False),
        ("https://forum.example.com@elsewhere.org/", False),
        ("https://name:word@forum.example.com/", False),
        ("file:///notes.txt", False),
        ("ftp://forum.example.com/", False),
        ("data:text/html,hello", False),
        ("https://[broken/", False),
    ],
)
def test_a_site_is_its_domain(url, covered):
    assert Scope(THREAD, ["1.2.3.4"]).covers(url) == covered


def test_neighbours_on_a_hosting_service_are_other_sites():
    assert not Scope("https://one.blogspot.com/", ["1.2.3.4"]).covers("https://two.blogspot.com/")
    assert not Scope("https://one.co.uk/", ["1.2.3.4"]).covers("https://two.co.uk/")


def test_an_api_host_opens_only_to_its_platforms_calls():
    scope, call = Scope(THREAD, ["1.2.3.4"]), Link("https://api.example.org/items", api=True)
    assert scope.place(call, [], []) is None
    assert scope.place(call._replace(api=False), [], ["api.example.org"]) is None
    assert scope.place(call, [], ["api.example.org"]) == call


def test_a_page_cannot_claim_its_way_off_a_public_site():
    assert Scope(THREAD, ["1.2.3.4"]).place(Link("https://example.org/"), ["example.org"], []) is None


def test_a_private_copy_is_never_left():
    scope = Scope("http://127.0.0.1:8000/saved", ["127.0.0.1"])

    def placed(url, **options):
        link = scope.place(Link(url, **options), ["example.com"], ["api.example.org"])
        return link and link.url

    assert placed("https://www.example.com/a?b") == "http://127.0.0.1:8000/a?b"
    assert placed("https://api.example.org/items", api=True) == "http://127.0.0.1:8000/items"
    assert placed("https://example.net/") is None
    assert placed("http://127.0.0.1:8001/") is None


@pytest.mark.parametrize(
    "target", ["file:///notes.txt", "https://example.org/", "http://10.0.0.1/", "//[bad"]
)
def test_a_redirect_off_the_site_is_not_followed(web, target):
    web.pages[THREAD] = (302, {"location": target}, "")
    result = web.crawl(THREAD)
    assert result.outcome == Outcome.FAILED
    assert "off the site" in result.detail
    assert [request.url for request in web.asked] == ["https://forum.example.com/robots.txt", THREAD]


@pytest.mark.parametrize("addresses", [["10.0.0.1"], ["1.2.3.4", "127.0.0.1"]])
@pytest.mark.parametrize("way", ["redirect", "link"])
def test_a_public_site_cannot_lead_to_a_private_address(web, way, addresses):
    inside = "https://inside.example.com/threads/topic.1/page-2"
    web.addresses["inside.example.com"] = addresses
    linking = forum.thread_page(1, [forum.post(1)], following=inside)
    web.pages[THREAD] = (302, {"location": inside}, "") if way == "redirect" else linking
    assert "private address" in web.crawl(THREAD).detail
    assert not any("inside" in request.url for request in web.asked)


@pytest.mark.parametrize("target", ["file:///notes.txt", "https://example.org/page-2"])
def test_a_link_off_the_site_is_not_followed(web, target):
    web.pages[THREAD] = forum.thread_page(1, [forum.post(1)], following=target, total=5)
    assert web.crawl(THREAD).incomplete == 1
    assert web.urls == [THREAD]


def test_one_public_site_cannot_write_anothers_rows(web):
    web.pages[THREAD] = forum.thread_page(1, [forum.post(1)])  # whose canonical link names forum.example
    web.crawl(THREAD)
    assert [discussion.site for discussion in web.store.discussions()] == ["forum.example.com"]
