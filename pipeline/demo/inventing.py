"""Makes up threads and reviews from the sentences in this folder, the same ones every time."""

import random
import re
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from schemas.records import Comment, Review

YEARS = (2020, 2021, 2022, 2023)
TOPICS = (
    "transmission",
    "engine",
    "handling",
    "economy",
    "comfort",
    "space",
    "interior",
    "exterior",
    "safety",
    "reliability",
    "value",
)

# For each invented car, the share of owners who are pleased with a topic, in the first and the last year.
CARS = {
    ("Alder", "Finch"): {"economy": (0.95, 0.95), "transmission": (0.05, 0.85), "space": (0.3, 0.3)},
    ("Alder", "Ridgeway"): {"space": (0.95, 0.95), "economy": (0.15, 0.35), "comfort": (0.9, 0.9)},
    ("Corvane", "Sprint"): {"handling": (0.95, 0.95), "engine": (0.9, 0.9), "comfort": (0.2, 0.3)},
    ("Corvane", "Vista"): {"interior": (0.85, 0.2), "reliability": (0.5, 0.2), "transmission": (0.3, 0.2)},
    ("Norwick", "Haven"): {"reliability": (0.95, 0.95), "safety": (0.9, 0.95), "engine": (0.3, 0.4)},
}
USUALLY_PLEASED = (0.75, 0.75)


@cache
def _blocks(name: str) -> dict[str, list[str]]:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    parts = re.split(r"^\[(.+)\]$", text, flags=re.MULTILINE)[1:]
    return {key: lines.strip().split("\n") for key, lines in zip(parts[::2], parts[1::2], strict=True)}


def _phrase(dice: random.Random, kind: str, subject: str = "") -> str:
    pattern = dice.choice(_blocks("phrases.txt")[kind])
    return re.sub(r"\{(.*?)\}", lambda choices: dice.choice(choices[1].split("|")), pattern).replace(
        "SUBJECT", subject
    )


def _handle(dice: random.Random) -> str:
    return f"{_phrase(dice, 'handle start')}_{_phrase(dice, 'handle end')}"


def threads() -> list[list[Comment]]:
    """Newest first, each with its story first and parents before their replies."""
    stories = _blocks("stories.txt").items()
    return [_thread(number, subject, *lines) for number, (subject, lines) in enumerate(stories, 1)][::-1]


def _thread(number: int, subject: str, headline: str, summary: str, *insights: str) -> list[Comment]:
    dice, thread_id = random.Random(number), str(7000 + number)
    now = datetime(2025, 4, 1, 13, tzinfo=UTC) + timedelta(days=2 * number, minutes=dice.randrange(400))
    posts = [
        Comment(thread_id, thread_id, None, "demo_desk", now, headline, f"{summary} (An invented story.)")
    ]
    size = dice.randint(16, 28)
    places = dict(zip(dice.sample(range(size * 2 // 3), len(insights)), insights, strict=True))
    for place in range(size):
        now += timedelta(minutes=dice.randint(2, 8 + 3 * place))
        # Good comments draw the replies.
        parent = dice.choices(posts, [1 + 2 * max(post.score or 0, 0) for post in posts])[0]
        if place in places or dice.random() < 0.25:
            parent = posts[0]
        if place in places:
            text, merit, moderation = (
                places[place],
                4.6,
                dice.choice(["Insightful", "Informative", "Interesting"]),
            )
        elif parent.moderation and parent.moderation != "Funny" and dice.random() < 0.15:
            text, merit, moderation = _phrase(dice, "follow-up", subject), 3.0, "Interesting"
        elif parent is posts[0] and dice.random() < 0.1:
            text, merit, moderation = _phrase(dice, "joke", subject), 2.8, "Funny"
        else:
            text, merit = _phrase(dice, "remark" if parent is posts[0] else "reply", subject), 1.3
            moderation = "Insightful"
        if any(post.text == text for post in posts):
            continue
        score = max(-1, min(5, round(dice.gauss(merit - place / size, 0.8))))
        reply = Comment(
            thread_id, str(number * 1000 + 100_000 + place), parent.id, _handle(dice), now, text=text
        )
        title = subject.capitalize() if parent is posts[0] else f"Re:{subject.capitalize()}"
        posts.append(reply._replace(title=title, score=score, moderation=moderation if score >= 3 else None))
    return posts


def reviews(make: str, model: str, year: int) -> list[Review]:
    """Newest first."""
    dice, progress = random.Random(f"{make} {model} {year}"), YEARS.index(year) / (len(YEARS) - 1)
    traits, found = CARS[make, model], []
    for _ in range(dice.randint(28, 42)):
        mood, sentences, verdicts = dice.gauss(0, 0.15), [], []
        # Owners bring up what stands out about their car.
        for topic in dict.fromkeys(dice.choices([*TOPICS, *traits, *traits], k=dice.randint(3, 6))):
            early, late = traits.get(topic, USUALLY_PLEASED)
            verdicts.append(dice.random() < early + (late - early) * progress + mood)
            sentences.append(_phrase(dice, f"{topic} {'+' if verdicts[-1] else '-'}"))
        stars = max(1, min(5, round(dice.gauss(1.2 + 4 * sum(verdicts) / len(verdicts), 0.45))))
        tone = "+" if stars > 3 else "-" if stars < 3 else "="
        if dice.random() < 0.7:
            sentences.insert(0, _phrase(dice, "opening"))
        if tone != "=" and dice.random() < 0.5:
            sentences.append(_phrase(dice, f"closing {tone}"))
        date = datetime(year, 2, 1, tzinfo=UTC) + timedelta(days=dice.randrange(800))
        title = _phrase(dice, f"title {tone}")
        found.append(Review(" ".join(sentences), None, make, model, year, date, stars, title, _handle(dice)))
    return sorted(found, key=lambda review: str(review.date), reverse=True)
