import numpy as np
import pytest

from pipeline.studies import plots
from pipeline.studies.page import StudyPage
from pipeline.studies.statistics import folds, summarise


def test_each_repeat_holds_every_item_out_once():
    splits = list(folds(23, count=5, repeats=2))
    for repeat in (splits[:5], splits[5:]):
        assert sorted(np.concatenate([held_out for _, held_out in repeat])) == list(range(23))
    assert all(sorted([*training, *held_out]) == list(range(23)) for training, held_out in splits)
    assert splits[0][1].tolist() != splits[5][1].tolist()


def test_the_interval_is_students():
    # From a table: t is 2.776 for four degrees of freedom.
    margin = 2.776 * 2.5**0.5 / 5**0.5
    expected = {"mean": 3, "sd": 2.5**0.5, "low": 3 - margin, "high": 3 + margin}
    assert summarise([1, 2, 3, 4, 5]) == pytest.approx(expected, abs=1e-3)


def test_labels_stay_text_in_tables_and_plots(tmp_path):
    page = StudyPage(tmp_path, "<b>Title")
    page.table("scores", "Scores", [{"tag": "=<script>", "f1": 0.5}])
    page.figure("matrix", "Matrix", plots.confusion_matrix(np.eye(2, dtype=int), ["$\\bad{$", "<script>"]))
    html = page.write().read_text(encoding="utf-8")
    assert "=&lt;script&gt;" in html
    assert "<b>" not in html
    assert "<script>" not in html + (tmp_path / "matrix.svg").read_text(encoding="utf-8")
    assert "'=<script>" in (tmp_path / "scores.csv").read_text(encoding="utf-8")
