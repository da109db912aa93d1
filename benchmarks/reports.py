"""How long the report takes to write, and how long each of its views takes to show in Chromium.

    python -m benchmarks.reports [WORKSPACE]

Without a workspace, one is first built from both large corpora. "Ten times" repeats every shard's part under
other names, so that the browser loads each copy anew.
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measuring import CHAINTREE, SHARED, run_process, timed
from pipeline.answers.payloads import DATA_FOLDER, PART_FILE
from pipeline.answers.settings import DigestSettings
from pipeline.report import review_part, thread_part
from pipeline.report.settings import ReportSettings
from pipeline.report.site import write_report
from pipeline.results import Results
from pipeline.terminal import print_table
from pipeline.workspace import Workspace

CORPORA = [SHARED / "data/reviews/opinrank-cars.csv.gz", SHARED / "data/threads/reddit-college.jsonl.gz"]
KINDS = ("review-opinions", "review-tags", "review-duplicates", "thread-predict")
# An address to open, or one that starts with # to go to from the view before.
VIEWS = {
    "open the overview": "index.html",
    "open the reviews": "reviews.html",
    "  then compare two cars": "#view=compare&about=term:transmission&model=Camry&model2=Accord",
    "  then rank every model": "#view=cars&about=term:transmission",
    "  then open quotes": "#view=cars&about=term:transmission&quotes=about%3Dterm:transmission",
    "  then search": "#view=search&search=sunroof",
    "open the threads": "threads.html",
    "  then a tree of 807 comments": "#site=reddit-college&thread=62bgi8&view=tree",
}
SHOW = """async (hash) => {
  const start = hash ? performance.now() : 0;
  if (hash) await new Promise((done) => (addEventListener("hashchange", done), (location.hash = hash)));
  while (document.querySelector("[data-contents] main:not([aria-busy=false])"))
    await new Promise((done) => setTimeout(done));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  if (document.querySelector("h1")?.textContent.startsWith("No ") ?? true) throw new Error("nothing showed");
  return (performance.now() - start) / 1000;
}"""


def main(scratch: Path, root: Path | None) -> None:
    if root is None:
        root = scratch / "workspace"
        run_process(CHAINTREE, "run", "--workspace", root, *CORPORA)
    measure(scratch, *Results(Workspace(root)).several(*KINDS))


def measure(
    scratch: Path, opinions: list[Path], tags: list[Path], duplicates: list[Path], predictions: list[Path]
) -> None:
    numbers = count()

    def new_folder() -> Path:
        folder = scratch / str(next(numbers))
        folder.mkdir()
        return folder

    reviews, threads = [new_folder() for _ in opinions], [new_folder() for _ in predictions]
    settings = [DigestSettings()] * len(threads)
    rows = [
        {
            "step": "write the review parts",
            "once": timed(lambda: list(map(review_part.write_part, opinions, tags, reviews)))[0],
        },
        {
            "step": "write the thread parts",
            "once": timed(lambda: list(map(thread_part.write_part, predictions, threads, settings)))[0],
        },
        *({"step": step} for step in ("join them", *VIEWS)),
    ]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for column, copies in (("once", 1), ("ten times", 10)):
            review_parts, thread_parts = (
                [renamed(part, new_folder()) for _ in range(copies) for part in parts]
                for parts in (reviews, threads)
            )
            site = new_folder()
            arguments = (review_parts, duplicates[0], None, thread_parts, None, [], site, ReportSettings())
            joining, _ = timed(partial(write_report, *arguments))
            for part in (*review_parts, *thread_parts):
                shutil.copytree(
                    part / DATA_FOLDER, site / DATA_FOLDER, copy_function=os.link, dirs_exist_ok=True
                )
            for row, seconds in zip(rows[2:], [joining, *view_times(browser, site)], strict=True):
                row[column] = seconds
    print_table(rows, "Seconds")


def renamed(part: Path, copy: Path) -> Path:
    (copy / DATA_FOLDER).mkdir()
    for file in (part / DATA_FOLDER).iterdir():
        os.link(file, copy / DATA_FOLDER / f"{copy.name}-{file.name}")
    contents = (part / PART_FILE).read_text(encoding="utf-8")
    (copy / PART_FILE).write_text(
        contents.replace(f"{DATA_FOLDER}/", f"{DATA_FOLDER}/{copy.name}-"), encoding="utf-8"
    )
    return copy


def view_times(browser: Browser, site: Path) -> list[float]:
    page = browser.new_page()
    times = []
    for address in VIEWS.values():
        if not address.startswith("#"):
            page.goto(f"{site.as_uri()}/{address}")
        times.append(page.evaluate(SHOW, address if address.startswith("#") else ""))
    page.close()
    return times


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), Path(sys.argv[1]) if sys.argv[1:] else None)
