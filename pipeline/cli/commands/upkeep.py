"""The commands that look after a workspace: status, settings, gc and forget."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.options import with_output, with_workspace

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


@click.command()
@with_output
@with_workspace
def status(workspace: "Workspace", output_format: str | None, output: Path | None) -> None:
    """Show what is fresh, what is stale and why, and each source's last crawl.

    \b
    Example:
      chaintree status --format jsonl
    """
    from pipeline.plan.freshness import artifact_rows, summary_rows
    from pipeline.plan.graph import Plan
    from pipeline.terminal import print_table, say

    plan = Plan(workspace)
    rows = artifact_rows(plan)
    if output_format:
        from pipeline.export.rows import write_rows

        write_rows(rows, output_format, output)
    else:
        from pipeline.gathering.crawling import source_status

        if rows:
            print_table(summary_rows(rows), f"Artifacts in {workspace.artifacts}")
        if sources := source_status(workspace):
            print_table(sources, "Sources")
    if not rows:
        say(plan.emptiness())
    if plan.model_age:
        say(f"{plan.model_age} Retraining comes at {plan.settings.retrain_share:.0%}, or by `run --retrain`.")


@click.command()
def settings() -> None:
    """Print every setting with its default, as a luigi.cfg.

    \b
    Example:
      chaintree settings
    """
    from pipeline.configuration.catalogue import default_file

    click.echo(default_file(), nl=False)


@click.command()
@click.option("--dry-run", is_flag=True, help="List what would go, and remove nothing.")
@with_workspace
def gc(workspace: "Workspace", dry_run: bool) -> None:
    """Remove the artifacts that today's rows and settings do not use.

    The database and the last report stay.

    \b
    Example:
      chaintree gc
    """
    from pipeline.artifacts.publishing import last_publication, remove_report_files
    from pipeline.artifacts.sweeping import size_of, sweep, unwanted
    from pipeline.plan.graph import Plan
    from pipeline.terminal import counted, say

    with workspace.lock():
        old = unwanted(workspace, {step.folder.name for step in Plan(workspace).steps})
        amount = f"{counted(len(old), 'artifact')}, {size_of(old) / 1e6:,.1f} MB"
        if dry_run:
            for folder in old:
                click.echo(folder)
        else:
            sweep(workspace, old)
            with workspace.lock("publishing"):
                if published := last_publication(workspace)["files"]:
                    remove_report_files(workspace, keep=published)
    say(f"{'Would remove' if dry_run else 'Removed'} {amount}.")


@click.command()
@click.option("--author", metavar="NAME", help="Everything this author wrote.")
@click.option("--thread", metavar="ID", help="This thread and its comments.")
@click.option("--source", metavar="NAME", help="Everything from this site or file.")
@click.option("--site", metavar="NAME", help="Look for the author or thread on this site only.")
@with_workspace
def forget(workspace: "Workspace", site: str | None, **subjects: str | None) -> None:
    """Remove an author, a thread or a source for good.

    They leave the database, the artifacts, the models of `run` and the report, and no later crawl
    or import brings them back.

    \b
    Example:
      chaintree forget --author user17
    """
    from pipeline.forgetting import purge
    from pipeline.running import Runner
    from pipeline.terminal import counted, say

    named = {kind: name for kind, name in subjects.items() if name}
    if len(named) != 1:
        raise click.UsageError("Give one of --author, --thread and --source.")
    with workspace.lock():
        had_report = (workspace.reports / "index.html").exists()
        with workspace.store() as store:
            removed = store.forget(site=site, **named)
        purge(workspace)
        say(f"Removed {', '.join(counted(count, kind[:-1]) for kind, count in removed.items())}.")
        if own := sorted([*workspace.root.glob("*.crf"), *workspace.root.glob("models/*.crf")]):
            say(
                f"Train again or delete any model of yours that learned from them: {', '.join(map(str, own))}"
            )
        runner = Runner(workspace, retrain=True)
        if had_report and runner.plan().steps:
            click.echo(runner.run())


COMMANDS = {"status": status, "settings": settings, "gc": gc, "forget": forget}
