from datetime import UTC, datetime

from crawlers.findings import Outcome
from schemas import crawl_state
from tests.crawlers import forum
from tests.crawlers.loopback import Web

HOME = "https://forum.example"


def test_traces_spare_a_recrawl_until_they_are_forgotten(store):
    web = Web(store)
    web.pages = forum.forum(2, 1, 2, HOME)
    web.crawl(f"{HOME}/forums/")
    assert (web.crawl(f"{HOME}/forums/").outcome, len(web.urls)) == (Outcome.NOTHING_NEW, 1)
    with store.database.writing() as connection:
        crawl_state.forget(connection, "forum.example", [HOME + forum.thread_path(1)])
    web.crawl(f"{HOME}/forums/")
    assert web.urls[1:] == [HOME + forum.thread_path(1)]


def test_the_last_runs_of_each_source_are_kept(store, monkeypatch):
    monkeypatch.setattr(crawl_state, "RUNS_KEPT", 2)
    later = datetime(2030, 1, 1, tzinfo=UTC)
    for _ in range(4):
        numbers = crawl_state.start_runs(store.database, {"a": f"{HOME}/", "b": f"{HOME}.org/"})
    crawl_state.finish_run(store.database, numbers["a"], {"outcome": "blocked", "retry_at": later})
    runs = crawl_state.last_runs(store.database)
    assert (runs["a"].outcome, runs["a"].retry_at, runs["b"].outcome) == ("blocked", later, None)
    with store.database.writing() as connection:
        crawl_state.forget(connection, "forum.example", None)
        assert [run.source for run in connection.execute(crawl_state.crawl_runs.select())] == ["b", "b"]
