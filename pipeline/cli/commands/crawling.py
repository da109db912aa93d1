"""`chaintree crawl` and `chaintree schedule`."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.options import with_workspace

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


@click.command()
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--due", is_flag=True, help="Crawl each source in luigi.cfg whose time has come.")
@click.option("--threads", type=click.IntRange(min=1), help="The most threads to take from a forum or feed.")
@click.option("--refresh", is_flag=True, help="Download every page, also those that seem unchanged.")
@click.option("--make", "makes", multiple=True, help="Owners' reviews from Cars.com of these makes.")
@click.option("--model", "models", multiple=True, help="Only these models. Else all of each make.")
@click.option("--years", help="Model years, such as 2020 or 2018-2024.")
@click.option("--cars-site", metavar="URL", help="A copy of Cars.com to ask in its place.")
@with_workspace
def crawl(
    workspace: "Workspace",
    urls: tuple[str, ...],
    due: bool,
    threads: int | None,
    refresh: bool,
    makes: tuple[str, ...],
    models: tuple[str, ...],
    years: str | None,
    cars_site: str | None,
) -> None:
    """Fetch threads and reviews from the web into the database.

    A URL may be a thread, an article, a page of reviews, a forum, a front page or a feed.

    \b
    Example:
      chaintree crawl https://slashdot.org/ --threads 20
      chaintree crawl --make Toyota,Honda --years 2018-2024
      chaintree crawl --due
    """
    from pipeline.gathering.crawl_settings import CrawlSettings
    from pipeline.gathering.crawling import crawl_due, crawl_sources
    from pipeline.gathering.sources import car_source, url_source
    from pipeline.terminal import say

    sources = [url_source(url, threads or workspace.settings(CrawlSettings).threads) for url in urls]
    if makes or models or years:
        sources.append(car_source(makes, models, years, cars_site))
    if not sources and not due:
        raise click.UsageError("Give a URL, or --make and --years, or --due.")
    results = crawl_due(workspace, refresh=refresh) if due else []
    if sources:
        results += crawl_sources(workspace, sources, refresh=refresh)
    for result in results:
        say(result.message)
    if not results:
        say("Nothing was due. `chaintree status` shows each source's next crawl.")
    if not all(result.ok for result in results):
        raise click.exceptions.Exit(1)


@click.command()
@click.option("--systemd", is_flag=True, help="Print a service and a timer, and not a cron line.")
@click.option("--crawl-only", is_flag=True, help="Only crawl, and leave the report as it is.")
@click.option(
    "--minutes",
    type=click.Choice(["1", "5", "10", "15", "30", "60"]),
    default="15",
    show_default=True,
    help="How often to look for sources that are due.",
)
@with_workspace
def schedule(workspace: "Workspace", systemd: bool, crawl_only: bool, minutes: str) -> None:
    """Print the cron line or systemd timer that keeps a workspace up to date.

    \b
    Example:
      chaintree schedule --workspace ~/forums
    """
    from pipeline.gathering.timers import cron_line, systemd_units
    from pipeline.terminal import say

    click.echo(
        (systemd_units if systemd else cron_line)(workspace, "crawl" if crawl_only else "run", int(minutes))
    )
    if workspace.database_file != workspace.root / "chaintree.db":
        say("Set CHAINTREE_DATABASE for it too. The database's URL is left out, as it may hold a password.")


COMMANDS = {"crawl": crawl, "schedule": schedule}
