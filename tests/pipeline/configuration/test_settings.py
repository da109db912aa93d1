from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import pytest

from pipeline.configuration.catalogue import default_file, groups_by_section
from pipeline.plan.settings import RunSettings
from pipeline.settings import setting
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


@dataclass(frozen=True)
class Sample:
    SECTION: ClassVar[str] = "sample"

    share: float = setting(0.5, "")
    size: int = setting(3, "", paper=7)
    loud: bool = setting(False, "")
    rule: Literal["votes", "likes"] = setting("votes", "")
    words: tuple[str, ...] = setting((), "")
    file: Path | None = setting(None, "")
    others: dict[str, str] = setting({}, "")


def read(workspace, text, group=Sample, encoding="utf-8", preset="default"):
    workspace.root.mkdir(exist_ok=True)
    (workspace.root / "luigi.cfg").write_bytes(text.encode(encoding))
    return Workspace(workspace.root, preset=preset).settings(group)


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("share = 0,25", "share", 0.25),
        ("Share: 0.25  # a quarter", "share", 0.25),
        ("size = 2,500", "size", 2500),
        ("LOUD = Yes", "loud", True),
        ('rule = "Likes"', "rule", "likes"),
        ('words = "gear box", clutch;\n  brakes', "words", ("gear box", "clutch", "brakes")),
        ('swap = "won\'t => will not"', "others", {"swap": "won't => will not"}),
        ("words = brakes\n  size = 4\n  [other]\n  size = 5", "size", 4),
        ("# a remark\rsize = 4\rloud = no", "size", 4),
        ("file = none", "file", None),
        ("hash = 100% #\\d+ => x", "others", {"hash": "100% #\\d+ => x"}),
    ],
)
def test_values_as_people_type_them(workspace, line, name, value):
    assert getattr(read(workspace, f"[Sample]\n{line}\n"), name) == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(workspace, encoding):
    assert read(workspace, "[sample]\r\nwords = café, coupé\r\n", encoding=encoding).words == (
        "café",
        "coupé",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sample]\nshare = 1,250", "reads two ways"),
        ("[sample]\nshare = nan", "should be a number"),
        ("[sample]\nsize = 2.5", "a whole number"),
        ("[sample]\nrule = stars", "one of votes, likes"),
        ("[sample]\nfile = absent.txt", "there is none at"),
        ("[run]\nworkres = 2", "write `workers`"),
        ("[runs]\nworkers = 2", "write `run`"),
        ("workers = 2", r"under its \[section\]"),
        ("[run]\nworkers = 2\nworkers = 3", "already exists"),
    ],
)
def test_a_bad_setting_is_named(workspace, text, message):
    with pytest.raises(ChaintreeError, match=message):
        read(workspace, text)


def test_the_workspace_wins_over_the_current_folder_and_the_preset_over_both(workspace):
    Path("luigi.cfg").write_text("[sample]\nshare = 0.1\nsize = 1\n", encoding="utf-8")
    assert read(workspace, "[sample]\nsize = 2") == Sample(share=0.1, size=2)
    assert read(workspace, "[sample]\nsize = 2", preset="paper") == Sample(share=0.1, size=7)


def test_a_path_is_relative_to_its_file(workspace):
    assert read(workspace, "[sample]\nfile = luigi.cfg").file == workspace.root / "luigi.cfg"


def test_an_impossible_shard_size_is_refused(workspace):
    with pytest.raises(ChaintreeError, match="1 or more"):
        read(workspace, "[run]\nreviews_per_shard = 0", RunSettings)


def test_the_shipped_file_states_the_defaults(workspace):
    shipped = (Path(__file__).parents[3] / "luigi.cfg").read_text(encoding="utf-8")
    assert shipped == default_file(), "run `chaintree settings > luigi.cfg`"
    for groups in groups_by_section().values():
        for group in groups:
            assert read(workspace, shipped, group) == group()


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[labels]\ngood_vote = 25", "write `good_votes`"),
        ("[DEFAULT]\npseudonyms = true", r"under \[storage\]"),
    ],
)
def test_a_slip_is_not_taken_for_a_key_of_the_users_own(workspace, text, hint):
    with pytest.raises(ChaintreeError, match=hint):
        read(workspace, text, RunSettings)
