"""How well comments are ranked, on the test threads of the shared corpora, beside the LightGBM rival.

python -m benchmarks.threads_quality [shipped] [trained] [elsewhere] [adapted] [classes]
"""

import sys
from dataclasses import replace
from functools import cache

import lightgbm
import numpy as np

from benchmarks.measuring import SHARED
from crawlers.reading import read_discussions
from pipeline.terminal import print_table
from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_discussions
from pipeline.threads.corpus import cut_young, tabulate
from pipeline.threads.counts import summarise
from pipeline.threads.features.table import MODERATION
from pipeline.threads.labels import make_labels
from pipeline.threads.measures import Verdicts, baselines, count_by_thread
from pipeline.threads.model.fitting import fit_ranker
from pipeline.threads.model.ranker import Ranker
from pipeline.threads.settings import FeatureSettings, LabelSettings, RankerSettings
from pipeline.threads.split import is_held_out

REDDIT, FORUM, SLASHDOT = "reddit-college.jsonl.gz", "urho3d-forum.jsonl.gz", "slashdot-bc3"
RIVAL_FEATURES = """TPOS1 TPOS2 PPAU time_rank time_share thread_size depth descendants WordLength NumReplies
TotalReplyWordLength siblings sibling_rank parent_descendants parent_age by_opener DOM questions""".split()


@cache
def corpus(name):
    return list(clean_discussions(read_discussions(SHARED / "data/threads" / name), CleanSettings()))


def labelled(threads):
    table = tabulate(list(threads), FeatureSettings())
    return table, make_labels(table, LabelSettings())


@cache
def part(name, held_out):
    return labelled(thread for thread in corpus(name) if is_held_out(thread.id) == held_out)


def subset(table, labels, wanted):
    return table.take(wanted), labels.rows(np.array(wanted)[table.thread])


def ours(ranker):
    return lambda table: Verdicts(*ranker.rank(table)[:3])


def rival(table, labels):
    def rows(table):
        return np.column_stack([table.column(name) for name in RIVAL_FEATURES])

    rated = labels.good >= 0
    settings = {"objective": "binary", "learning_rate": 0.05, "verbose": -1, "deterministic": True}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows(table)[rated], labels.good[rated]), 300)
    return lambda table: Verdicts(probability := booster.predict(rows(table)), probability >= 0.4)


def show(title, models, table, labels):
    verdicts = {name: model(table) for name, model in models.items()} | baselines(table)
    rows, rated = [], labels.good >= 0
    for name, said in verdicts.items():
        row = {"model": name, **summarise(count_by_thread(table, labels.good, said))}
        if name in models:
            tenths = (said.probability[rated] * 10).astype(int)
            gaps = np.bincount(tenths, said.probability[rated] - labels.good[rated])
            row["calibration_error"] = float(np.abs(gaps).sum() / rated.sum())
        rows.append(row)
    print_table(rows, f"{title} ({len(table.threads):,} threads)")


def shipped():
    models = {"Shipped": ours(Ranker.load()), "LightGBM, on Reddit": rival(*part(REDDIT, False))}
    tested = [thread for thread in corpus(REDDIT) if is_held_out(thread.id)]
    undated = (replace(one, posts=[replace(post, created=None) for post in one.posts]) for one in tested)
    show("Reddit", models, *part(REDDIT, True))
    young = labelled(cut_young((thread for thread in corpus(REDDIT) if not is_held_out(thread.id)), 60))
    fair = models | {"LightGBM, on first hours": rival(*young)}
    show("Reddit, the first hour", fair, *labelled(cut_young(tested, 60)))
    show("Reddit, without dates", models, *labelled(undated))
    show("Forum", models, *part(FORUM, True))
    show("Slashdot, a site it never saw", models, *labelled(corpus(SLASHDOT)))


def compare(title, training, test):
    models = {
        "Trained here": ours(fit_ranker(*training, RankerSettings()).ranker),
        "LightGBM": rival(*training),
    }
    show(title, models, *test)


def trained():
    for name in (REDDIT, FORUM):
        compare(name, part(name, False), part(name, True))


def elsewhere():
    table, labels = labelled(corpus(REDDIT))
    there = np.array([thread.section == "GradSchool" for thread in table.threads])
    compare(
        "GradSchool, from the other communities", subset(table, labels, ~there), subset(table, labels, there)
    )


def adapted():
    """The shipped ranker has seen the forum, so one from Reddit alone stands in for it."""
    base = fit_ranker(*part(REDDIT, False), RankerSettings(author_history=False)).ranker
    table, labels = part(FORUM, False)
    models = {"From Reddit": ours(base)}
    for count in (20, 100, 500):
        few = subset(table, labels, np.argsort(np.argsort(table.keys)) < count)
        models[f"Adapted with {count} threads"] = ours(fit_ranker(*few, RankerSettings(), base=base).ranker)
        models[f"From {count} threads alone"] = ours(fit_ranker(*few, RankerSettings()).ranker)
    show("Forum", models, *part(FORUM, True))


def classes():
    """Slashdot's moderation classes, in five folds: its twenty threads are too few to hold some out."""
    table, labels = labelled(corpus(SLASHDOT))
    folds, said = np.arange(len(table.threads)) % 5, np.empty(len(table), object)
    for fold in range(5):
        ranker = fit_ranker(*subset(table, labels, folds != fold), RankerSettings(), moderation=True).ranker
        said[(folds == fold)[table.thread]] = ranker.rank(table.take(folds == fold)).classes
    truth, rated = np.array(MODERATION)[table.moderation], labels.good >= 0
    rows = [
        {
            "class": name,
            "comments": int((truth[rated] == name).sum()),
            "called": int((said[rated] == name).sum()),
            "rightly": int(((said == name) & (truth == name))[rated].sum()),
        }
        for name in MODERATION
    ]
    print_table(rows, "Slashdot's moderation classes")


if __name__ == "__main__":
    for measure in (shipped, trained, elsewhere, adapted, classes):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
