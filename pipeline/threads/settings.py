"""Settings of the thread stages."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pipeline.settings import setting
from schemas.errors import ChaintreeError


def _require(condition: bool, section: str, message: str) -> None:
    if not condition:
        raise ChaintreeError(f"In [{section}], {message}.")


@dataclass(frozen=True)
class FeatureSettings:
    SECTION: ClassVar[str] = "thread_features"
    groups: Literal["all", "published"] = setting("all", "Which features to compute.", paper="published")
    lsa_dimensions: int = setting(10, "Singular vectors kept for the LSA similarity.")
    sequential_sites: tuple[str, ...] = setting(
        (), "Sites where a comment that names no other comment follows the one before it."
    )

    def __post_init__(self) -> None:
        _require(1 <= self.lsa_dimensions <= 100, self.SECTION, "lsa_dimensions must be from 1 to 100")


@dataclass(frozen=True)
class LabelSettings:
    SECTION: ClassVar[str] = "labels"
    good_votes: float = setting(5.0, "The least score that is GOOD where readers vote up and down.")
    good_likes: float = setting(1.0, "The fewest likes that are GOOD.")
    good_stars: float = setting(2.0, "The fewest stars that are GOOD, on a scale from 0 to 3.")
    slashdot_rule: Literal["class", "score"] = setting(
        "class", "GOOD is Insightful, Interesting, Informative or Funny (class), or a score above 0 (score)."
    )
    classes: Literal["good", "moderation"] = setting(
        "good", "Learn GOOD or not (good), or each of Slashdot's moderation classes (moderation)."
    )
    sites: dict[str, str] = setting(
        {}, "Any other key is a site, with its rating system or its least GOOD score: my-forum = likes."
    )

    def __post_init__(self) -> None:
        for site, rule in self.sites.items():
            known = rule.lower() in ("votes", "likes", "stars", "slashdot")
            _require(
                known or rule.removeprefix("-").replace(".", "", 1).isdecimal(),
                self.SECTION,
                f"{site} = {rule} is no setting, and no site with votes, likes, stars, slashdot or a number",
            )


@dataclass(frozen=True)
class RankerSettings:
    SECTION: ClassVar[str] = "ranker"
    node_scores: Literal["boosted", "linear"] = setting(
        "boosted", "Boosted trees and a network, or a weight for each word and bin.", paper="linear"
    )
    decision: Literal["threshold", "viterbi"] = setting(
        "threshold",
        "GOOD by a threshold chosen on training threads, or by the best labelling.",
        paper="viterbi",
    )
    use: Literal["best", "own", "shipped"] = setting(
        "best", "Which ranker orders the comments; best is judged on training threads.", paper="own"
    )
    trees: int = setting(180, "Boosted trees; a small corpus gets fewer.")
    c2: float = setting(30.0, "The L2 penalty on linear node scores.")
    words: bool = setting(True, "Learn from the words themselves.")
    author_history: bool = setting(True, "Learn how each author's comments were rated in other threads.")
    max_comments: int = setting(250_000, "Past this many comments, training takes a sample of the threads.")

    def __post_init__(self) -> None:
        _require(self.trees >= 1, self.SECTION, "trees must be 1 or more")
        _require(self.c2 >= 0, self.SECTION, "c2 must not be negative")
        _require(self.max_comments >= 100, self.SECTION, "max_comments must be 100 or more")
