"""Invented threads."""

import random
from datetime import UTC, datetime, timedelta

from pipeline.jsonl import write_jsonl
from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_discussions
from pipeline.threads.features.computing import compute_features
from pipeline.threads.settings import FeatureSettings
from schemas.records import Comment, Discussion, Thread

START = datetime(2024, 5, 1, tzinfo=UTC)
WORDS = [
    "tyre",
    "brake",
    "oil",
    "gear",
    "road",
    "noise",
    "seat",
    "paint",
    "winter",
    "price",
    "the",
    "is",
    "my",
]


def discussion(*posts, thread_id="t", site="site", **about):
    """Each post is (id, parent id, author, minutes after START, text, score); the last four are optional."""
    comments = []
    for post in posts:
        own_id, parent, author, minutes, text, score = (*post, *[None] * (6 - len(post)))
        created = None if minutes is None else START + timedelta(minutes=minutes)
        comments.append(Comment(thread_id, own_id, parent, author, created, None, text, score))
    return Discussion(site, Thread(thread_id, **about), comments)


def cleaned(*discussions):
    return list(clean_discussions(discussions, CleanSettings()))


def table_of(*discussions, **settings):
    return compute_features(cleaned(*discussions), FeatureSettings(**settings))


def voted_site(count=60, size=16, seed=0, site="site"):
    """Voters here reward the word "measured" and the author "sage", wherever the comment stands."""
    draw = random.Random(seed)
    threads = []
    for number in range(count):
        posts = [("0", None, "starter", 0, "Which winter tyre is best?", 50)]
        for place in range(1, size + 1):
            author, words = draw.choice(["sage", *"abcdefg"]), draw.choices(WORDS, k=draw.randint(3, 12))
            if measured := draw.random() < 0.3:
                words[draw.randrange(len(words))] = "measured"
            good = (measured or author == "sage") != (draw.random() < 0.05)
            parent = str(draw.choice([0, draw.randrange(place)]))
            score = draw.randint(5, 40) if good else draw.randint(1, 4)
            posts.append((str(place), parent, author, 7 * place, " ".join(words), score))
        threads.append(discussion(*posts, thread_id=f"{site}{seed}-{number}", site=site, title="Tyres"))
    return threads


def with_shuffled_votes(one, seed=1):
    scores = [comment.score for comment in one.comments]
    random.Random(seed).shuffle(scores)
    return one._replace(
        comments=[old._replace(score=new) for old, new in zip(one.comments, scores, strict=True)]
    )


def write_threads(path, discussions):
    fields = ("thread_id", "id", "parent_id", "author", "created", "text", "score", "moderation")
    write_jsonl(
        path, ({name: getattr(post, name) for name in fields} for one in discussions for post in one.comments)
    )
    return path
