"""Which column is which, and whether a table holds reviews or comments."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from crawlers.files.grid import bare_name
from crawlers.files.options import FileError, UnknownLayoutError

# Each field's other usual names, the likeliest first. Case, spaces and punctuation do not matter.
_AUTHOR = "author_name username user_name user screen_name nickname by posted_by"
_DATE = (
    "created_at created_utc timestamp datetime date_time posted posted_at posted_on date_posted "
    "published published_at date_published"
)
_TEXT = "body content comment comment_text comment_body message"


def _whose(names: str) -> str:
    """Each name after each word that only says whose it is, as in Customer Feedback."""
    owners = ("customer", "owner", "user", "reviewer", "consumer", "your")
    return " ".join(f"{owner}_{name}" for name in names.split() for owner in owners)


REVIEW_NAMES = {
    "text": (
        f"review_text review review_body review_content full_review {_whose('review')} reviews {_TEXT} "
        f"comments feedback opinion verbatim {_whose('comment comments feedback opinion')} description"
    ),
    "pros": "advantages positives",
    "cons": "disadvantages negatives",
    "id": "review_id",
    "make": "car_make vehicle_make make_name manufacturer brand car_brand marque marke marca merk",
    "model": "car_model vehicle_model model_name modell modèle modelo modello",
    "year": "model_year car_year vehicle_year year_of_manufacture year baujahr",
    "vehicle": "vehicle_title vehicle_name car_name car year_make_model make_model make_and_model",
    "date": (
        f"review_date date_of_review date_reviewed reviewed reviewed_on reviewed_at created {_DATE} "
        "created_on created_date date_created submitted submitted_on submitted_at date_submitted "
        "submission_date review_created review_timestamp unix_review_time review_time datum fecha at time"
    ),
    "rating": (
        "overall_rating star_rating review_rating stars star total_star total_stars overall "
        f"overall_score ratings score {_whose('rating score')} review_score review_stars bewertung sterne"
    ),
    "title": "review_title review_headline headline subject heading summary titel titre",
    "author": (
        f"reviewer reviewer_name review_author review_username {_AUTHOR} owner customer customer_name name"
    ),
    "url": "review_url link permalink",
    "site": "",
}
COMMENT_NAMES = {
    "thread_id": (
        "thread topic_id link_id submission_id conversation_id discussion_id story_id article_id "
        "comment_post_id"
    ),
    "id": "comment_id message_id reply_id object_id post_id",
    "parent_id": (
        "parent parent_comment_id parent_post_id comment_parent reply_to reply_to_id in_reply_to "
        "in_reply_to_id"
    ),
    "post_number": "",  # by which Discourse's replies name their parents
    "reply_to_post_number": "",
    "text": f"{_TEXT} comment_content post_text post_body post raw cooked selftext",
    "selftext": "",  # where Reddit's opening posts have their text, beside the comments' `body`
    "author": f"comment_author {_AUTHOR} poster speaker name author_id user_id poster_id",
    "created": f"comment_date_gmt {_DATE} date comment_date post_date post_time dateline time",
    "time": "time_of_day",  # beside a column of dates
    "title": "subject post_subject headline",
    "score": (
        "points votes net_votes karma upvotes ups likes like_count reactions reaction_score rating stars"
    ),
    "downvotes": "downs",
    "url": "permalink link",
    "moderation": "moderation_class modclass",
    "markup": "",
    "cut": "",
    "thread_title": "topic_title",
    "thread_url": "topic_url",
    "section": "subreddit forum category community board",
    "rating_system": "",
    "stated_total": "",
    "complete": "",
    "site": "",
}


@cache
def _spellings(field: str, others: str) -> list[str]:
    """The field's own name comes first, unless the others give it a place."""
    names = others.split()
    return [bare_name(name) for name in (names if field in names else [field, *names])]


KNOWN_NAMES = {
    name for names in (REVIEW_NAMES, COMMENT_NAMES) for item in names.items() for name in _spellings(*item)
}
REVIEW_SIGNS = {"make", "model", "review", "reviewtext", "reviewid"}
_TEXT_FIELDS = ("text", "pros", "cons")
TEXT_NAMES = {
    name
    for names in (REVIEW_NAMES, COMMENT_NAMES)
    for field in names.keys() & _TEXT_FIELDS
    for name in _spellings(field, names[field])
}


def usual_columns(names: dict[str, str], free: dict[str, str]) -> dict[str, str]:
    """Each field's column, which is taken out of `free`, the columns by their bare names."""
    found = {}
    for field, others in names.items():
        if spelling := next((name for name in _spellings(field, others) if name in free), None):
            found[field] = free.pop(spelling)
    return found


class Layout:
    """`named` gives the user's own choices; an empty name there leaves the field unread."""

    def __init__(self, path: Path, sample: Mapping[str, Sequence[Any]], named: dict[str, str]) -> None:
        columns = list(sample)
        self._named = named
        # A column Review may number the reviews, and one called Comments may count them.
        doubtful = TEXT_NAMES - {"text", *map(bare_name, named.values())}
        self._wordless = {
            name for name in columns if bare_name(name) in doubtful and _is_wordless(sample[name])
        }
        self._names = COMMENT_NAMES
        self.holds_comments = _is_thread_table(self.match(columns), columns, named)
        self._names = COMMENT_NAMES if self.holds_comments else REVIEW_NAMES
        found = self.match(columns)
        listed = ", ".join(name[:120] for name in columns[:20]) or "none"
        for field, name in named.items():
            if field not in self._names:
                raise FileError(
                    f"--column knows no field {field!r} for {path}. Use one of: {', '.join(self._names)}."
                )
            if name and field not in found:
                raise FileError(f"{path} has no column {name!r}. Its columns are: {listed}.")
        if found.keys().isdisjoint(_TEXT_FIELDS):
            spaces = {name: sum(str(cell).count(" ") for cell in sample[name][:50]) for name in columns}
            wordiest = max(spaces, key=spaces.__getitem__)
            example = (
                f', as in --column "text={wordiest[:120]}"' if len(columns) > 1 and spaces[wordiest] else ""
            )
            raise UnknownLayoutError(
                f"{path} has an unknown layout: it needs a column `text`, and its columns are: {listed}. "
                f"Add a header row, or name the column with --column text=NAME{example}."
            )

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """The column of each field. Rows of JSON need not all have the same ones."""
        columns = list(columns)
        found = {field: name for field, name in self._named.items() if name in columns}
        free: dict[str, str] = {}
        for column in columns:
            if column not in found.values() and column not in self._wordless:
                free.setdefault(bare_name(column), column)
        for field, name in self._named.items():
            if name and field not in found and bare_name(name) in free:
                found[field] = free.pop(bare_name(name))
        if "month" in free:  # then the year is of the date, and not of the car
            free.pop("year", None)
        if {"postnumber", "likecount"} <= free.keys():  # then the score is Discourse's own ranking
            free.pop("score", None)
        unnamed = {field: others for field, others in self._names.items() if field not in self._named}
        found |= usual_columns(unnamed, free)
        # A text is kept as it came, unless the user asks for these to be added to it.
        for field in {"pros", "cons"} - self._named.keys() if "text" in found else ():
            found.pop(field, None)
        # Beside a comment's own id, a post is what is commented on.
        if (
            "id" in found
            and "thread_id" in self._names.keys() - found.keys() - self._named.keys()
            and "postid" in free
        ):
            found["thread_id"] = free["postid"]
        return found


def _is_wordless(values: Sequence[Any]) -> bool:
    filled = [value for value in values[:200] if value not in (None, "")]
    return bool(filled) and not any(
        isinstance(value, str) and not value.strip().replace(".", "").isdecimal() for value in filled
    )


def _is_thread_table(as_comments: dict[str, str], columns: list[str], named: dict[str, str]) -> bool:
    if named.get("thread_id") or named.get("parent_id"):
        return True
    linked = as_comments.keys() & {"thread_id", "parent_id"}
    review_signs = REVIEW_SIGNS & set(map(bare_name, columns))
    return len(linked) == 2 or (bool(linked) and not review_signs)
