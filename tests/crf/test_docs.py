"""The library's pages hold: their examples run, and the reference leaves nothing out."""

import re
from pathlib import Path

import pytest

from crf import ChainCRF, model_file
from crf.options import DEFAULTS

DOCS = Path(__file__).parents[2] / "docs" / "crf"


@pytest.mark.parametrize("name", ["tutorial.md", "from-sklearn-crfsuite.md"])
def test_the_examples_run_and_their_assertions_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (DOCS / name).read_text(encoding="utf-8"), re.DOTALL))
    assert "assert" in code
    exec(compile(code, name, "exec"), {})


def test_the_reference_has_every_public_name_and_the_format_version():
    page = (DOCS / "reference.md").read_text(encoding="utf-8")
    names = {*DEFAULTS, *(name for name in dir(ChainCRF) if not name.startswith("_"))}
    assert names - set(re.findall(r"`(\w+)[`(]", page)) == {"get_params", "set_params"}
    assert f"version is **{model_file.VERSION}**" in page
