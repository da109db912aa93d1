"""Invented reviews and threads, of any number, for the tests and benchmarks of whole runs."""

import csv
import json
import random
from datetime import UTC, datetime, timedelta

CARS = [("Toyota", "Camry"), ("Honda", "Accord"), ("Chevy", "Malibu")]
PARTS = ["transmission", "engine", "ride", "interior", "gas mileage", "trunk", "steering", "paint"]
PRAISE = ["The {} is great.", "I love the {}.", "Very smooth {}.", "No problems with the {}."]
BLAME = ["The {} is terrible.", "I hate the {}.", "Very noisy {}.", "The {} failed twice."]
WORDS = (
    "kernel patch compiler memory cache thread driver release budget library network backup server "
    "disk update test report method paper figure people think because really should never always"
).split()


def review_rows(count, seed=0):
    draw = random.Random(seed)
    for _ in range(count):
        make, model = draw.choice(CARS)
        verdicts = [draw.random() < 0.6 for _ in range(4)]
        said = [
            draw.choice(PRAISE if pleased else BLAME).format(part)
            for pleased, part in zip(verdicts, draw.sample(PARTS, 4), strict=True)
        ]
        text = " ".join([f"Driven {draw.randrange(1000, 99999)} miles.", *said])
        year, author = draw.randrange(2007, 2010), f"driver{draw.randrange(1000):03}"
        yield {
            "make": make,
            "model": model,
            "year": year,
            "author": author,
            "rating": 1 + sum(verdicts),
            "text": text,
        }


def post_rows(threads, seed=0, comments=12):
    draw = random.Random(seed)
    for number in range(threads):
        thread, time = f"t{seed}x{number}", datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)
        ids = [thread]
        opening = {"title": f"Question {thread}", "author": "editor", "text": "What would you change?"}
        yield {"thread_id": thread, "id": thread, "parent_id": None, "created": time.isoformat()} | opening
        for place in range(comments):
            time += timedelta(minutes=draw.randrange(1, 50))
            words = draw.choices(WORDS, k=draw.randrange(3, 40))
            yield {
                "thread_id": thread,
                "id": f"{thread}c{place}",
                "parent_id": draw.choice(ids),
                "created": time.isoformat(),
                "author": f"poster{draw.randrange(40):02}",
                "text": " ".join(words).capitalize() + ".",
                "score": round(len(words) / 4 - place / 3 + draw.gauss(1, 2)),
            }
            ids.append(f"{thread}c{place}")


def write_reviews(path, count, seed=0):
    rows = list(review_rows(count, seed))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_threads(path, count, seed=0):
    path.write_text("".join(json.dumps(row) + "\n" for row in post_rows(count, seed)), encoding="utf-8")
    return path
