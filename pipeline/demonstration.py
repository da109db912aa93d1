"""The main job on an invented site that is served on loopback."""

from pathlib import Path

from pipeline.demo.site import serve
from pipeline.gathering.crawling import crawl_urls
from pipeline.running import Runner
from pipeline.terminal import say
from pipeline.workspace import Workspace, sqlite_url
from schemas.errors import ChaintreeError

SETTINGS = "[report]\nnotice = This is a demonstration: every review and comment in it is invented.\n"


def run_demo(folder: str) -> Path:
    """Returns the report's first page."""
    root = Workspace(folder).root
    database, settings = root / "chaintree.db", root / "luigi.cfg"
    is_ours = settings.exists() and SETTINGS.encode() in settings.read_bytes()
    if not is_ours and (database.exists() or settings.exists()):
        raise ChaintreeError(
            f"{root} holds your own data. Name another folder: `chaintree demo --workspace FOLDER`."
        )
    workspace = Workspace(root, sqlite_url(database))
    with workspace.lock():
        if not is_ours:
            settings.write_bytes(SETTINGS.encode())
        with serve() as urls:
            for result in crawl_urls(workspace, urls):
                say(result.message)
                if not result.ok:
                    raise ChaintreeError("The invented site could not be crawled; the cause is above.")
        return Runner(workspace).run()
