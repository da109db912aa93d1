"""Hosts, and which of them are one site."""

from functools import cache, lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit


@lru_cache(maxsize=256)
def web_url(base: str | None, link: str | None) -> str | None:
    """The link made absolute, or None unless it is a well-formed HTTP or HTTPS address."""
    if not link:
        return None
    try:
        url = urljoin(base or "https:", link.strip())
        parts = urlsplit(url)
        return url if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 else None
    except ValueError:
        return None


def host_of(url: str) -> str:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host


def site_name(url: str) -> str:
    return host_of(url).removeprefix("www.")


@lru_cache(maxsize=1024)
def same_site(host: str, other: str) -> bool:
    """True for forums.example.com and www.example.com, but not for two blogs on one hosting service."""
    if host == other:
        return True
    domain = _suffixes()(host).top_domain_under_public_suffix
    return bool(domain) and domain == _suffixes()(other).top_domain_under_public_suffix


@cache
def _suffixes() -> Any:
    from tldextract import TLDExtract

    # The bundled list: by default the library would download one.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
