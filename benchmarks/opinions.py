"""The opinion model's accuracy and speed, beside VADER.

python -m benchmarks.opinions [cars] [owners] [products] [triplets] [correcting] [speed] [--dev]
"""

import csv
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks import opinions_data as data
from benchmarks import vader_opinions
from benchmarks.measuring import CHAINTREE, run_process, timed
from benchmarks.opinions_model import calibrated
from pipeline.opinions.adapting import adapt_model
from pipeline.opinions.doubts import least_certain
from pipeline.opinions.examples import Example
from pipeline.opinions.finder import OpinionFinder
from pipeline.opinions.measures import topic_scores, triplet_scores
from pipeline.opinions.rows import Row
from pipeline.opinions.scoring import spearman
from pipeline.opinions.training import train_model
from pipeline.terminal import print_table

RATED_TOPICS = {
    "economy": "FUEL",
    **{topic: topic.upper() for topic in ("interior", "exterior", "performance", "comfort", "reliability")},
}
_FOLDS = 10


def cars(finder: OpinionFinder, dev: bool) -> list[Row]:
    """The weights of verdicts and level are fitted again for each fold, on the other folds.

    Two reviews in three were read while the sentences and vocabulary were written. The third never were.
    """
    reviews = data.labelled_cars()
    rows: list[Row] = [{}] * len(reviews)
    for fold in range(_FOLDS):
        others = [review for place, review in enumerate(reviews) if place % _FOLDS != fold]
        model = calibrated(finder.model, finder.vocabulary, others)
        rows[fold::_FOLDS] = replace(finder, model=model).rows(r.text for r in reviews[fold::_FOLDS])

    vader, places = SentimentIntensityAnalyzer(), np.arange(len(reviews))
    levels, stars = np.array([row["level"] or 3 for row in rows]), np.array([r.stars for r in reviews])
    compounds = np.array([vader.polarity_scores(review.text)["compound"] for review in reviews])
    parts = {"read": places[places % 3 < 2]} | ({} if dev else {"unread": places[2::3], "all": places})
    table = []
    for name, part in parts.items():
        scores = topic_scores([rows[at]["topics"] for at in part], [reviews[at].topics for at in part])
        table.append(
            {
                "reviews": f"{len(part)} {name}",
                **{f"topic_{measure}": value for measure, value in scores["topics"]._asdict().items()},
                "complaint_f1": scores["complaints"].f1,
                "level": spearman(levels[part], stars[part]),
                "VADER_level": spearman(compounds[part], stars[part]),
            }
        )
    return table


def owners(finder: OpinionFinder, dev: bool) -> list[Row]:
    """A car's mean verdict is over the reviews that give one. `--dev` takes the 2007 cars."""
    texts, ratings = defaultdict(list), data.owner_ratings()
    for row in data.opinrank():
        texts[f"{row['year']}_{row['make']}_{row['model']}"].append(row["text"])
    chosen = [car for car in texts if len(texts[car]) >= 50 and car in ratings and (not dev or car < "2008")]
    rows = finder.rows(text for car in chosen for text in texts[car])
    verdicts = [[next(rows)["topics"] for _ in texts[car]] for car in chosen]
    agreement = {}
    for topic, column in RATED_TOPICS.items():
        means = [
            np.mean([review[topic] for review in reviews if topic in review] or 0) for reviews in verdicts
        ]
        agreement[topic] = spearman(
            np.array(means), np.array([float(ratings[car][column]) for car in chosen])
        )
    return [{"cars": len(chosen), **agreement, "mean": float(np.mean(list(agreement.values())))}]


def triplets(finder: OpinionFinder, dev: bool) -> list[Row]:
    """Each model learns from that training part alone."""
    part = "dev" if dev else "test"

    def predict(training: Sequence[Example], test: Sequence[Example]) -> list[Row]:
        model = train_model(finder.model, training, finder.vocabulary)
        return list(replace(finder, model=model).rows(example.text for example in test))

    def line(name: str, rows: Sequence[Row], test: Sequence[Example]) -> Row:
        return {"corpus": name, **triplet_scores(rows, test)["triplets"]._asdict()}

    test = data.dmaste(part)
    table = [line("DMASTE", predict(data.dmaste("train"), test), test)]
    left_out = [
        row
        for domain in data.DOMAINS
        for row in predict(
            data.dmaste("train", [d for d in data.DOMAINS if d != domain]), data.dmaste(part, [domain])
        )
    ]
    table.append(line("DMASTE, each domain left out in turn", left_out, test))
    for name in ("14lap", "14res"):
        test = data.aste(name, part)
        table.append(line(f"aste-v2 {name}", predict(data.aste(name, "train"), test), test))
    return table


def products(finder: OpinionFinder, dev: bool) -> list[Row]:
    """The shipped model on DMASTE's test part. It has learned from the other two."""
    test = [] if dev else data.dmaste("test")
    scores = triplet_scores(list(finder.rows(example.text for example in test)), test)
    return [{"measure": name, **score._asdict()} for name, score in scores.items() if test]


def correcting(finder: OpinionFinder, dev: bool) -> list[Row]:
    """A corpus's own labels stand in for a user's corrections of the least certain sentences."""
    table = []
    for name in ("14lap", "14res"):
        labelled = {example.text: example for example in data.aste(name, "train")}
        test, line = data.aste(name, "dev" if dev else "test"), {"corpus": f"aste-v2 {name}"}
        chosen = [labelled[text] for text in least_certain(finder, labelled, 400) if text in labelled]
        for count in (0, 50, 200):
            model = adapt_model(finder.model, chosen[:count], finder.vocabulary) if count else finder.model
            rows = list(replace(finder, model=model).rows(example.text for example in test))
            line[f"after_{count}"] = triplet_scores(rows, test)["triplets"].f1
        table.append(line)
    return table


def speed(finder: OpinionFinder, dev: bool) -> list[Row]:
    """Medians over samples that share no review, so that no run gains from remembering the last."""
    texts, vader, table = [row["text"] for row in data.opinrank()], SentimentIntensityAnalyzer(), []
    list(finder.rows(texts[:10]))

    def seconds(some: list[str]) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "reviews.csv")
            with file.open("w", encoding="utf-8", newline="") as sheet:
                csv.writer(sheet).writerows([text] for text in ["text", *some])
            return {
                "ours": timed(lambda: list(finder.rows(some)))[0],
                "VADER": timed(lambda: [vader_opinions.score_sentences(vader, text) for text in some])[0],
                "our_process": run_process(CHAINTREE, "opinions", file, "--format", "jsonl").seconds,
                "VADER_process": run_process(sys.executable, vader_opinions.__file__, file).seconds,
            }

    for step, repeats in ((400, 3), (16, 3), (1, 1)):
        runs = [seconds(texts[first::step]) for first in range(repeats)]
        medians = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        table.append({"reviews": len(texts[::step]), **medians})
    return table


MEASURES = {measure.__name__: measure for measure in (cars, owners, products, triplets, correcting, speed)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--dev", is_flag=True, help="Use the parts that may be tuned on.")
def main(names: tuple[str, ...], dev: bool) -> None:
    finder = OpinionFinder()
    for name in names or MEASURES:
        print_table(MEASURES[name](finder, dev), name)


if __name__ == "__main__":
    main()
