"""Invented reviews and threads, in the form that the stages before the report write."""

import re
import shutil
from itertools import count

from pipeline.answers.review_index import ReviewIndex
from pipeline.answers.settings import DigestSettings
from pipeline.jsonl import write_json, write_jsonl
from pipeline.report import review_part, thread_part
from pipeline.report.settings import ReportSettings
from pipeline.report.site import write_report

TOPICS = {"transmission": "performance", "seats": "comfort", "brakes": "safety", "mileage": "economy"}
POLARITIES = {
    "jerks": "negative",
    "squeal": "negative",
    "awful": "negative",
    "smooth": "positive",
    "great": "positive",
}
HOSTILE = (
    "</script><img src=x onerror=alert(1)><b>\"'&amp; {{7*7}} =1+1 \x1b[2J [x](javascript:alert(1)) ../x"
)
SCORES = {
    "threads": 2,
    "comments": 9,
    "ranker": "own",
    "note": None,
    "models": [
        {"model": "Chain CRF", "precision": 0.61, "recall": 0.72, "f1": 0.6603, "auc": 0.851, "pairs": None},
        {"model": "Tree CRF", "precision": 0.7, "recall": 0.75, "f1": 0.7241, "auc": 0.882, "pairs": 0.7},
    ],
}


def review(text, make=None, model=None, year=None, date=None, **fields):
    """A sentence with a word of TOPICS and a word of POLARITIES holds an opinion."""
    opinions, topics = [], {}
    for sentence in re.finditer(r"[^.\s][^.]*\.?", text):
        aspect, opinion = (
            re.compile("|".join(words)).search(text, *sentence.span()) for words in (TOPICS, POLARITIES)
        )
        if aspect and opinion:
            polarity, topic = POLARITIES[opinion[0]], TOPICS[aspect[0]]
            topics[topic] = 1 if polarity == "positive" else -1
            spans = {"aspect": aspect.span(), "opinion": opinion.span(), "sentence": sentence.span()}
            opinions.append(
                spans | {"polarity": polarity, "term": aspect[0], "topic": topic, "probability": 0.9}
            )
    known = {"site": "invented", "id": None, "rating": None, "title": None, "author": None, "url": None}
    found = {"level": 3 + max(-2, min(2, sum(topics.values()))), "topics": topics, "opinions": opinions}
    return known | {"text": text, "make": make, "model": model, "year": year, "date": date} | found | fields


def fleet():
    """Of each car and year's 100 reviews, so many complain about the transmission, and the rest praise it."""
    jerking = {
        ("Toyota", "Camry"): {2007: 40, 2008: 38, 2009: 8},
        ("Honda", "Accord"): {2007: 6, 2008: 7, 2009: 5},
        ("Ford", "F-150"): {2008: 9},
        ("Chevrolet", "Malibu"): {2009: 4},
    }
    return [
        review(
            (
                "The transmission jerks. Yes, the transmission is awful."
                if at < complaints
                else "A smooth transmission."
            )
            + (" The brakes squeal." if at % 10 == 0 else " The seats are great."),
            make,
            model,
            year,
            f"{year + at % 2}-{at % 12 + 1:02}-15T00:00:00+00:00",
        )
        for (make, model), years in jerking.items()
        for year, complaints in years.items()
        for at in range(100)
    ]


def comment(id, parent_id, text, probability=0.5, merit=0.0, label=None, **fields):
    known = {
        "author": f"writer-{id}",
        "created": None,
        "url": None,
        "score": None,
        "reasons": ["draws replies"],
    }
    rated = {"probability": probability, "merit": merit, "label": label, "good": probability >= 0.5}
    return known | {"id": id, "parent_id": parent_id, "text": text} | rated | fields


def thread(id, title, *comments, **fields):
    opening = comment(id, None, "The opening post.") | dict.fromkeys(("probability", "merit", "good"))
    known = {"site": "invented", "url": None, "complete": None, "held_out": False}
    return known | {"thread_id": id, "title": title, "comments": [opening, *comments]} | fields


def tyres():
    return thread(
        "t",
        "Winter tyres",
        comment(
            "a", "t", "Are they worth the money?", 0.8, 0.1, True, score=9, created="2020-01-01T01:00:00Z"
        ),
        comment("b", "a", "They halve the stopping distance on snow.", 0.7, 0.9, True, score=30),
        comment("c", "b", "Thanks.", 0.1, -0.5, False, score=1),
        comment(
            "d",
            "t",
            "Store the summer set away from sunlight.",
            0.3,
            0.8,
            False,
            score=1,
            created="2020-01-01T00:30:00Z",
        ),
        comment("e", "t", "", 0.9, 1.0, False, score=0, created="2020-01-01T02:00:00Z"),
    )


class Folders:
    """Runs the report's stages in folders under `root`."""

    def __init__(self, root):
        self.root, self._numbers = root, count()

    def new(self):
        folder = self.root / f"folder-{next(self._numbers)}"
        folder.mkdir()
        return folder

    def holding(self, name, value):
        folder = self.new()
        (write_jsonl if name.endswith("l") else write_json)(folder / name, value)
        return folder

    def review_parts(self, reviews, shard=250):
        rows = [row | {"number": number} for number, row in enumerate(reviews, 1)]
        parts = []
        for start in range(0, len(rows), shard):
            some = rows[start : start + shard]
            summaries = [{"number": row["number"], "summaries": _summaries(row["text"])} for row in some]
            parts.append(self.new())
            review_part.write_part(
                self.holding("opinions.jsonl", some), self.holding("summaries.jsonl", summaries), parts[-1]
            )
        return parts

    def index(self, reviews, duplicates=(), shard=250):
        return ReviewIndex(
            self.review_parts(reviews, shard), self.holding("duplicates.json", list(duplicates))
        )

    def report(self, reviews=(), threads=(), duplicates=(), notes=(), **settings):
        thread_parts = []
        for start in range(0, len(threads), 20):
            thread_parts.append(self.new())
            thread_part.write_part(
                self.holding("ranking.jsonl", threads[start : start + 20]), thread_parts[-1], DigestSettings()
            )
        site, review_parts = self.new(), self.review_parts(reviews)
        for part in [*review_parts, *thread_parts]:
            shutil.copytree(part / "data", site / "data", dirs_exist_ok=True)
        write_report(
            review_parts,
            self.holding("duplicates.json", list(duplicates)) if reviews else None,
            self.holding("scores.json", {"reviews": 0, "spearman": None}) if reviews else None,
            thread_parts,
            self.holding("scores.json", SCORES) if threads else None,
            list(notes),
            site,
            ReportSettings(**settings),
        )
        return site


def _summaries(text):
    kept = {*TOPICS, "awful", "smooth", "great"}
    return [[word for word in sentence.split() if word in kept] for sentence in text.split(".")]
