import shlex
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from pipeline.gathering.crawling import LOCK, crawl_due, fetch_discussions, source_status
from pipeline.gathering.sources import car_source, checked_url, interval
from pipeline.gathering.timers import cron_line
from pipeline.workspace import Workspace
from schemas.crawl_state import crawl_runs
from schemas.errors import ChaintreeError
from tests.crawlers import forum
from tests.crawlers.loopback import Site, fenced, serving  # noqa: F401


def configure(workspace, text):
    workspace.root.mkdir(exist_ok=True)
    (workspace.root / "luigi.cfg").write_text(text, encoding="utf-8")
    return Workspace(workspace.root)


def test_due_sources_end_in_their_own_ways_and_then_wait(workspace, chaintree):
    site = Site(forum.forum(1, 1, 2))
    site.pages |= {"/caf%C3%A9": site.pages["/forums/"], "/robots.txt": "User-agent: *\nDisallow: /private"}
    site.pages |= {"/blocked": (403, {}, ""), "/changed": forum.document("<p>Posts</p>")}
    paths = {"good": "/caf%C3%A9", "blocked": "/blocked", "robots": "/private", "layout": "/changed"}
    with serving(site) as origin:
        sections = (
            f"[source:{name}]\nurl = {origin}{path}\nevery = 2 hours\n" for name, path in paths.items()
        )
        workspace = configure(workspace, "".join(sections))
        assert {row["next_crawl"] for row in source_status(workspace)} == {"due"}
        first = chaintree("crawl", "--due")
        outcomes = [row["outcome"] for row in source_status(workspace)]
        assert outcomes == ["updated", "blocked", "refused by robots.txt", "layout not understood"]
        assert (first.exit_code, first.stdout, len(first.stderr.splitlines())) == (1, "", 4)

        site.asked.clear()
        assert (chaintree("crawl", "--due").exit_code, site.asked) == (0, [])

        with workspace.store() as store, store.database.writing() as connection:
            earlier = {"started": datetime.now(UTC) - timedelta(hours=2, seconds=-5)}
            connection.execute(crawl_runs.update().where(crawl_runs.c.source == "good"), earlier)
        again = chaintree("crawl", "--due")
        assert (again.exit_code, again.stderr.split(": ")[:2]) == (0, ["good", "nothing new"])


def test_a_long_retry_after_outlives_the_process(workspace):
    site = Site({"/": (429, {"Retry-After": "7200"}, "")})
    with serving(site) as origin:
        workspace = configure(workspace, f"[source:busy]\nurl = {origin}/\nevery = 0 minutes")
        assert [result.ok for result in crawl_due(workspace)] == [False]
        assert (crawl_due(workspace), site.urls) == ([], ["/"])


def test_due_leaves_the_work_to_a_running_crawl_and_names_a_faulty_section(workspace):
    site = Site()
    with serving(site) as origin:
        workspace = configure(
            workspace, f"[source:a]\nurl = {origin}/\n[source:b]\nurl = {origin}/\nevry = 1h"
        )
        command = cron_line(workspace, "crawl", 15).split(" ", 5)[5]
        with workspace.lock(LOCK):
            done = subprocess.run(shlex.split(command), capture_output=True, text=True, check=False)
    assert (done.returncode, site.asked) == (1, [])
    assert "Another crawl" in done.stderr
    assert "`evry`" in done.stderr


def test_fetching_a_thread_stores_nothing(workspace):
    with serving(Site(forum.forum(1, 2, 2))) as origin:
        (discussion,) = fetch_discussions(origin + forum.thread_path(1), workspace)
    assert len(discussion.comments) == 4
    assert not workspace.root.exists()


@pytest.mark.parametrize(
    "given", ["file:///notes.txt", "./page.html", "https://", "https://me:secret@forum.example/"]
)
def test_what_is_no_plain_web_address_is_refused(given):
    with pytest.raises(ChaintreeError) as refusal:
        checked_url(given)
    assert "secret" not in str(refusal.value)


def test_an_address_without_a_scheme():
    assert checked_url(" forum.example/t/1 ") == "https://forum.example/t/1"


@pytest.mark.parametrize("text", ["6h", "6 Hours", "every 360 min", "5h 60m", "0,25 days"])
def test_intervals(text):
    assert interval(text) == timedelta(hours=6)


@pytest.mark.parametrize("text", ["6", "1 month", "soon", "-1h"])
def test_unclear_intervals(text):
    with pytest.raises(ChaintreeError, match="unit"):
        interval(text)


def test_cars_as_people_name_them():
    links = car_source(["Toyota and Honda"], ["CR-V"], "2023–2024").links
    assert links[-1].url == "https://www.cars.com/research/honda-cr_v-2024/consumer-reviews/"
    assert len(links) == 4
    with pytest.raises(ChaintreeError, match="2018-2024"):
        car_source(["Toyota"], [], "18-24")


def test_a_schedule_keeps_odd_paths_whole_and_passwords_out(chaintree, tmp_path):
    folder = tmp_path / "100% it's $mine"
    options = ("--workspace", folder, "--database", "postgresql://me:secret@db.example/name")
    cron, units = chaintree("schedule", *options), chaintree("schedule", "--systemd", *options)
    assert shlex.split(cron.stdout)[-4:] == ["run", "--due", "--workspace", str(folder)]
    assert "100\\%" in cron.stdout.replace("'", "")
    assert "100%% it's $$mine" in units.stdout
    assert "secret" not in cron.output + units.output
