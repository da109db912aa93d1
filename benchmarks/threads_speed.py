"""Speed of the published thread features beside scikit-learn, of `chaintree rank`, and on huge threads.

python -m benchmarks.threads_speed [features] [rank] [shapes]
"""

import random
import statistics
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.measuring import CHAINTREE, SHARED, run_process, timed
from crawlers.reading import read_discussions
from pipeline.jsonl import write_jsonl
from pipeline.terminal import print_table
from pipeline.text.settings import CleanSettings
from pipeline.threads.clean import clean_discussions
from pipeline.threads.corpus import tabulate
from pipeline.threads.settings import FeatureSettings

REDDIT = SHARED / "data/threads/reddit-college.jsonl.gz"


def scikit_learn(threads):
    """Only the TF-IDF and LSA vectors and their cosines, which is less than we compute."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.preprocessing import normalize

    for thread in threads:
        parents = [max(post.parent, 0) for post in thread.posts]
        counts = CountVectorizer().fit_transform(post.text for post in thread.posts)
        tfidf = TfidfTransformer().fit_transform(counts)
        tfidf.multiply(tfidf[parents]).sum(axis=1)
        lsa = normalize(TruncatedSVD(10, random_state=0).fit_transform(counts))
        (lsa * lsa[parents]).sum(axis=1)


def features(discussions):
    """Medians over three samples that share no thread."""
    samples = [list(clean_discussions(discussions[first::5], CleanSettings())) for first in range(3)]
    sides = {
        "scikit-learn": scikit_learn,
        "published features": partial(tabulate, settings=FeatureSettings("published")),
        "all features": partial(tabulate, settings=FeatureSettings()),
    }
    seconds = {}
    for name, work in sides.items():
        work(samples[0][:2])
        seconds[name] = statistics.median(timed(partial(work, threads))[0] for threads in samples)
    rows = [
        {"work": name, "seconds": time, "times_as_fast": seconds["scikit-learn"] / time}
        for name, time in seconds.items()
    ]
    posts = statistics.median(sum(len(thread.posts) for thread in threads) for threads in samples)
    print_table(rows, f"{len(samples[0]):,} threads, about {posts:,} posts")


def time_rank(rows, repeats=1):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "thread.jsonl"
        write_jsonl(path, rows)
        runs = [run_process(CHAINTREE, "rank", path, "--format", "jsonl") for _ in range(repeats)]
    return {"seconds": statistics.median(run.seconds for run in runs), "megabytes": round(runs[-1].megabytes)}


def rank(discussions):
    """The two largest threads, cut to 1,000 comments."""
    largest = sorted(discussions, key=lambda discussion: -len(discussion.comments))[:2]
    fields = ("thread_id", "id", "parent_id", "author", "created", "title", "text")
    rows = [{name: getattr(post, name) for name in fields} for one in largest for post in one.comments][:1002]
    print_table([time_rank(rows, repeats=5)], "chaintree rank on 1,000 comments, whole process")


def shapes(discussions):
    texts = [post.text for discussion in discussions[:600] for post in discussion.comments]
    start, draw = datetime(2020, 1, 1, tzinfo=UTC), random.Random(0)
    parent_of = {
        "flat": lambda number, size: 0,
        "random": lambda number, size: draw.randrange(number),
        "a tenth deep, leaves below": lambda number, size: min(number - 1, size // 10),
    }
    results = []
    for shape, parent in parent_of.items():
        for size in (5_000, 50_000):
            rows = (
                {
                    "thread_id": "t",
                    "id": number,
                    "parent_id": parent(number, size) if number else None,
                    "author": f"user{draw.randrange(size // 3)}",
                    "created": start + timedelta(seconds=number),
                    "text": texts[number % len(texts)],
                }
                for number in range(size + 1)
            )
            results.append({"shape": shape, "comments": size, **time_rank(rows)})
    print_table(results, "chaintree rank on one thread, whole process")


if __name__ == "__main__":
    corpus = read_discussions(REDDIT)
    for part in (features, rank, shapes):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part(corpus)
