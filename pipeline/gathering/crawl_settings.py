from dataclasses import dataclass
from typing import ClassVar

from pipeline.settings import setting
from schemas.errors import ChaintreeError


@dataclass(frozen=True)
class CrawlSettings:
    SECTION: ClassVar[str] = "crawl"

    threads: int = setting(100, "The most threads to take from a forum, front page or feed.")
    pages: int = setting(10_000, "The most pages to download for one source in one crawl.")
    minutes: float = setting(120.0, "The longest that one source may take.")
    page_megabytes: float = setting(20.0, "A page larger than this, packed or unpacked, is refused.")
    delay: float | None = setting(
        None, "Seconds between requests to a host. Unset: 1, and 0 on loopback. A longer Crawl-delay wins."
    )
    connections: int = setting(4, "The most requests that may be open to a host at once.")
    timeout: float = setting(30.0, "Seconds to wait for a whole reply.")
    retries: int = setting(6, "Further tries after a passing failure, each after twice as long a wait.")
    settle_days: float = setting(7.0, "A thread's scores count as settled this long after its last post.")
    contact: str | None = setting(None, "Your e-mail or web address, sent in the user agent for site owners.")

    def __post_init__(self) -> None:
        for name in ("threads", "pages", "minutes", "page_megabytes", "connections", "timeout"):
            if getattr(self, name) <= 0:
                raise ChaintreeError(f"In luigi.cfg, `{name}` under [crawl] should be above 0.")
        for name in ("delay", "retries", "settle_days"):
            if (getattr(self, name) or 0) < 0:
                raise ChaintreeError(f"In luigi.cfg, `{name}` under [crawl] should be 0 or more.")
