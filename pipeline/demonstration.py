"""The main job on an invented site that is served on loopback."""

from pathlib import Path

from pipeline.demo.site import serve
from pipeline.gathering.crawling import crawl_urls
from pipeline.running import Runner
from pipeline.terminal import say
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError

NOTICE = "`chaintree demo` made this workspace. Its reviews and comments are invented.\n"


def run_demo(folder: str) -> Path:
    """Returns the report's first page."""
    root = Workspace(folder).root
    database, notice = root / "chaintree.db", root / "INVENTED.txt"
    if database.exists() and not notice.exists():
        raise ChaintreeError(
            f"{root} holds your own data. Name another folder: `chaintree demo --workspace FOLDER`."
        )
    workspace = Workspace(root, f"sqlite:///{database}")
    with workspace.lock():
        notice.write_text(NOTICE, encoding="utf-8")
        with serve() as urls:
            for result in crawl_urls(workspace, urls):
                say(result.message)
                if not result.ok:
                    raise ChaintreeError("The invented site could not be crawled; the cause is above.")
        return Runner(workspace).run()
