"""Pseudonyms, and the marks that keep forgotten things out. Neither stores a name."""

import hmac
import re
import secrets
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from schemas.bulk import Bulk
from schemas.merging import digest_of
from schemas.records import Comment

EVERY_SITE = ""
_PSEUDONYM = re.compile(r"anon-[0-9a-f]{16}")


class Privacy:
    def __init__(self, bulk: Bulk) -> None:
        self._bulk = bulk
        self.uses_pseudonyms = bulk.get_property("pseudonyms") is not None
        self.kinds = {kind for (kind,) in bulk.rows("SELECT DISTINCT kind FROM forgotten")}
        self.pseudonym: Callable[[str], str] = lru_cache(50_000)(self._pseudonym)

    @cached_property
    def _secret(self) -> bytes:
        secret = self._bulk.get_property("secret")
        if secret is None:
            self._bulk.set_property("secret", secret := secrets.token_hex(32))
        return secret.encode()

    @cached_property
    def _marks(self) -> set[tuple[str, str]]:
        return set(self._bulk.rows("SELECT kind, digest FROM forgotten"))

    def _pseudonym(self, author: str) -> str:
        """A pseudonym is its own, so that an export can be imported again."""
        if _PSEUDONYM.fullmatch(author):
            return author
        return "anon-" + hmac.digest(self._secret, author.encode(errors="replace"), "sha256").hex()[:16]

    def _mark(self, kind: str, parts: tuple[object, ...]) -> tuple[str, str]:
        return kind, digest_of([self._secret.decode(), *parts])

    def forget(self, kind: str, *parts: object) -> None:
        mark = self._mark(kind, parts)
        self._bulk.run("INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO NOTHING", *mark)
        self._marks.add(mark)
        self.kinds.add(kind)

    def is_forgotten(self, kind: str, *parts: object) -> bool:
        return kind in self.kinds and self._mark(kind, parts) in self._marks

    def forgotten_authors(self, site: str, authors: Iterable[str | None]) -> set[str]:
        if "author" not in self.kinds:
            return set()
        return {
            author
            for author in set(authors)
            if author
            and any(
                self.is_forgotten("author", where, self.pseudonym(author)) for where in (site, EVERY_SITE)
            )
        }


def likeness(opening: Comment) -> tuple[object, ...] | None:
    """What shows a thread to be the same one when it comes in a file of another name."""
    if not (opening.text or opening.created):
        return None
    return opening.thread_id, opening.id, opening.created or opening.text, opening.title
