from tests.crawlers.loopback import fenced, web  # noqa: F401
