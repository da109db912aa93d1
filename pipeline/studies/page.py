"""A study's results: one HTML page, with each table beside it as CSV and each plot as SVG."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from pipeline.export.rows import write_rows

Rows = Sequence[Mapping[str, Any]]


class StudyPage:
    """Sections appear in the order they are added. `name` becomes a file name; the rest is escaped."""

    def __init__(self, folder: Path, title: str, introduction: str = "") -> None:
        self._folder = folder
        self._heading = {"title": title, "introduction": introduction}
        self._sections: list[dict[str, Any]] = []
        folder.mkdir(parents=True, exist_ok=True)

    def table(self, name: str, title: str, rows: Rows, note: str = "", shown: int = 100) -> None:
        """The page shows the first `shown` rows, and the CSV file holds them all."""
        write_rows(rows, "csv", self._folder / f"{name}.csv")
        self._sections.append(
            {"title": title, "note": note, "rows": rows[:shown], "total": len(rows), "csv": f"{name}.csv"}
        )

    def figure(self, name: str, title: str, figure: Figure, note: str = "", rows: Rows = ()) -> None:
        """`rows`, if given, are the plot's numbers, offered as CSV."""
        with matplotlib.rc_context({"svg.hashsalt": name}):  # the same bytes on every run
            figure.savefig(self._folder / f"{name}.svg", metadata={"Date": None})
        section = {"title": title, "note": note, "svg": f"{name}.svg"}
        if rows:
            write_rows(rows, "csv", self._folder / f"{name}.csv")
            section["csv"] = f"{name}.csv"
        self._sections.append(section)

    def write(self) -> Path:
        loader = jinja2.PackageLoader("pipeline.studies", "")
        template = jinja2.Environment(loader=loader, autoescape=True).get_template("page.html")
        path = self._folder / "index.html"
        path.write_text(template.render(sections=self._sections, **self._heading), encoding="utf-8")
        return path
