"""The manual's commands run, its links lead somewhere, and every command is in it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pipeline.cli.main import chaintree as main
from pipeline.demo.site import serve
from pipeline.export.rows import write_rows
from tests.invented import review_rows, write_reviews, write_threads
from tests.workspaces import LUIGI

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
TAGGED = "The DT\nride NN\nis VBZ\nsmooth JJ\n\nNice JJ\nseats NNS\n\nIt PRP\nstalls VBZ\n\n"


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def commands_of(group, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands_of(command, (*path, name))


@pytest.fixture
def files(workspace, tmp_path):
    write_reviews(tmp_path / "reviews.csv", 60)
    write_rows(review_rows(60), "xlsx", tmp_path / "reviews.xlsx")
    write_threads(tmp_path / "threads.jsonl", 40)
    for name, text in {"train.conll": TAGGED * 20, "test.conll": TAGGED, "notes.txt": "Nice ride."}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("name", ["for-analysts", "for-forums", "for-researchers", "stages", "operating"])
def test_the_commands_of_a_page_succeed_in_order(chaintree, files, name):
    page = ROOT / "docs" / f"{name}.md"
    if name == "operating":
        chaintree("run", "threads.jsonl")
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    with serve() as (forum, _):
        for line in lines:
            program, *arguments = shlex.split(line.replace("https://forum.example/", forum), comments=True)
            assert "://" not in line.replace("https://forum.example/", "")
            if program == "luigi":
                subprocess.run([LUIGI[0], *arguments], check=True)
            else:
                result = chaintree(*arguments)
                assert result.exit_code == 0, f"{line}\n{result.output}"
    for code in blocks(page, "python"):
        assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_every_option_that_the_manual_or_a_help_gives_exists():
    commands = dict(commands_of(main))
    texts = [page.read_text(encoding="utf-8") for page in PAGES] + [each.help for each in commands.values()]
    for line in re.findall(r"(?:^ *|`)chaintree ([a-z][^`\n]*)", "\n".join(texts), re.MULTILINE):
        words = tuple(line.split())
        command = commands.get(words[:2]) or commands.get(words[:1])
        assert command, line
        known = {"--help", *(spelling for option in command.params for spelling in option.opts)}
        assert {word for word in words if re.fullmatch(r"--[a-z-]+", word)} <= known, line


def test_every_command_has_an_example_and_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for path, command in commands_of(main):
        call = " ".join(["chaintree", *path])
        assert call in command.help.partition("Example")[2], call
        assert call in manual, call


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}
