"""The opinions stage of reviews."""

from pathlib import Path

from pipeline.jsonl import read_jsonl, write_jsonl
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.rows import opinion_rows
from pipeline.opinions.settings import OpinionSettings
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.reviews.tags import load_tags
from pipeline.text.tokens import Tokens

_FIELDS = ("number", "site", "id", "make", "model", "year", "date", "rating", "title", "author", "url")


def find_opinions(
    clean_dir: Path, features_dir: Path, tags_dir: Path, destination: Path, settings: OpinionSettings
) -> dict[str, int]:
    """Write opinions.jsonl, and levels.jsonl: (number, level, stars) of the reviews that have both."""
    reviews = list(read_jsonl(clean_dir / "reviews.jsonl"))
    model, vocabulary = OpinionModel.load(settings.model), Vocabulary.load(settings.vocabulary)
    passage = Passage(Tokens.load(features_dir), load_tags(tags_dir), vocabulary, model.words)
    rows = opinion_rows(model, passage, [review["text"] for review in reviews])
    rows = [{name: review[name] for name in _FIELDS} | row for review, row in zip(reviews, rows, strict=True)]
    write_jsonl(destination / "opinions.jsonl", rows)
    write_jsonl(
        destination / "levels.jsonl",
        (
            [row["number"], row["level"], row["rating"]]
            for row in rows
            if None not in (row["level"], row["rating"])
        ),
    )
    return {"reviews": len(rows), "opinions": sum(len(row["opinions"]) for row in rows)}
