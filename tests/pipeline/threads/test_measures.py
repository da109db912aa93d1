from itertools import combinations

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from pipeline.threads.counts import f1_by_thread, summarise
from pipeline.threads.labels import make_labels
from pipeline.threads.measures import Verdicts, count_by_thread
from pipeline.threads.settings import LabelSettings
from pipeline.threads.study.findings import complexities, paired_test
from tests.pipeline.threads.samples import discussion, table_of, voted_site


@pytest.fixture(scope="module")
def case():
    table = table_of(*voted_site(8, 40))
    scores = np.random.default_rng(0).integers(0, 6, len(table)).astype(float)  # with many ties
    return table, make_labels(table, LabelSettings()).good, scores


def test_f1_and_auc_agree_with_scikit_learn(case):
    table, labels, scores = case
    ours, rated = summarise(count_by_thread(table, labels, Verdicts(scores, scores > 2))), labels >= 0
    theirs = precision_recall_fscore_support(labels[rated], scores[rated] > 2, average="binary")[:3]
    assert (ours["precision"], ours["recall"], ours["f1"]) == pytest.approx(theirs)
    threads = [rated & (table.thread == number) for number in range(8)]
    assert ours["auc"] == pytest.approx(
        np.mean([roc_auc_score(labels[rows], scores[rows]) for rows in threads])
    )


def test_time_matched_pairs_agree_with_their_definition(case):
    table, labels, merit = case
    ages, results = table.column("TPOS1").astype(float), []
    for pair in combinations(np.flatnonzero(table.parents >= 0), 2):
        low, high = sorted(pair, key=table.scores.__getitem__)
        siblings = table.parent_rows[low] == table.parent_rows[high]
        matched = abs(ages[low] - ages[high]) <= min(ages[low], ages[high]) / 10
        if siblings and matched and table.scores[high] >= max(5, 2 * table.scores[low]):
            results.append((1 + np.sign(merit[high] - merit[low])) / 2)
    assert len(results) > 20
    counts = count_by_thread(table, labels, Verdicts(-merit, None, merit))
    assert summarise(counts)["pairs"] == pytest.approx(np.mean(results))


def test_the_t_test_is_paired_and_one_tailed(case):
    table, labels, scores = case
    first, second = (count_by_thread(table, labels, Verdicts(scores, scores > least)) for least in (1, 3))
    expected = ttest_rel(f1_by_thread(first), f1_by_thread(second), alternative="greater")
    assert paired_test(first, second)["p"] == pytest.approx(expected.pvalue)
    assert paired_test(first, first)["p"] is None


def test_complexity_is_height_times_mean_replies():
    thread = discussion(("0", None), ("1", "0"), ("2", "0"), ("3", "0"), ("4", "1"), ("5", "4"))
    assert complexities(table_of(thread)) == pytest.approx([3 * (3 + 1 + 1) / 3])
