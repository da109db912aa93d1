"""Which column is which, and whether a table holds reviews or comments."""

from collections.abc import Iterable
from pathlib import Path

from crawlers.files.grid import bare_name
from crawlers.files.options import FileError, UnknownLayoutError

# Each field's other usual names, the likeliest first. Case, spaces and punctuation do not matter.
_AUTHOR = "author_name username user_name user screen_name nickname by posted_by"
_DATE = (
    "created_at created_utc timestamp datetime date_time posted posted_at posted_on date_posted "
    "published published_at date_published"
)
_TEXT = "body content comment comment_text comment_body message"
REVIEW_NAMES = {
    "text": (
        "review_text review review_body review_content full_review customer_review owner_review "
        f"reviews {_TEXT} comments feedback opinion description"
    ),
    "id": "review_id",
    "make": "car_make vehicle_make make_name manufacturer brand marque",
    "model": "car_model vehicle_model model_name",
    "year": "model_year car_year vehicle_year",
    "vehicle": "vehicle_title vehicle_name car_name car year_make_model",
    "date": (
        f"review_date date_of_review date_reviewed reviewed reviewed_on reviewed_at created {_DATE} "
        "submitted time"
    ),
    "rating": (
        "overall_rating star_rating review_rating stars star total_star total_stars overall "
        "overall_score ratings score"
    ),
    "title": "review_title headline subject heading summary",
    "author": f"reviewer reviewer_name review_author {_AUTHOR} owner customer customer_name name",
    "url": "review_url link permalink",
    "site": "",
}
COMMENT_NAMES = {
    "thread_id": (
        "thread topic_id link_id submission_id conversation_id discussion_id story_id article_id "
        "comment_post_id"
    ),
    "id": "comment_id message_id reply_id post_id",
    "parent_id": (
        "parent parent_comment_id parent_post_id comment_parent reply_to reply_to_id in_reply_to "
        "in_reply_to_id"
    ),
    "text": f"{_TEXT} comment_content post_text post_body post raw cooked selftext",
    "selftext": "",  # where Reddit's opening posts have their text, beside the comments' `body`
    "author": f"comment_author {_AUTHOR} poster speaker name author_id user_id",
    "created": f"comment_date_gmt {_DATE} date comment_date post_date time",
    "time": "time_of_day",  # beside a column of dates
    "title": "subject headline",
    "score": "points votes net_votes karma upvotes ups likes like_count reactions rating stars",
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


def _spellings(field: str, names: dict[str, str]) -> list[str]:
    return [bare_name(name) for name in (field, *names[field].split())]


KNOWN_NAMES = {
    name for names in (REVIEW_NAMES, COMMENT_NAMES) for field in names for name in _spellings(field, names)
}


class Layout:
    """`named` gives the user's own choices; an empty name there leaves the field unread."""

    def __init__(self, path: Path, columns: Iterable[str], named: dict[str, str]) -> None:
        columns = list(columns)
        self._named = named
        self._names = COMMENT_NAMES
        self.holds_comments = _is_thread_table(self.match(columns), columns, named)
        self._names = COMMENT_NAMES if self.holds_comments else REVIEW_NAMES
        found = self.match(columns)
        listed = ", ".join(name[:40] for name in columns[:20]) or "none"
        for field, name in named.items():
            if field not in self._names:
                raise FileError(
                    f"--column knows no field {field!r} for {path}. Use one of: {', '.join(self._names)}."
                )
            if name and field not in found:
                raise FileError(f"{path} has no column {name!r}. Its columns are: {listed}.")
        if "text" not in found:
            raise UnknownLayoutError(
                f"{path} has an unknown layout: it needs a column `text`, and its columns are: {listed}. "
                "Add a header row, or name the column with --column text=NAME."
            )

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """The column of each field. Rows of JSON need not all have the same ones."""
        columns = list(columns)
        found = {field: name for field, name in self._named.items() if name in columns}
        free: dict[str, str] = {}
        for column in columns:
            if column not in found.values():
                free.setdefault(bare_name(column), column)
        for field, name in self._named.items():
            if name and field not in found and bare_name(name) in free:
                found[field] = free.pop(bare_name(name))
        for field in self._names:
            spelling = next((name for name in _spellings(field, self._names) if name in free), None)
            if spelling and field not in self._named:
                found[field] = free.pop(spelling)
        # Beside a comment's own id, a post is what is commented on.
        if (
            "id" in found
            and "thread_id" in self._names.keys() - found.keys() - self._named.keys()
            and "postid" in free
        ):
            found["thread_id"] = free["postid"]
        return found


def _is_thread_table(as_comments: dict[str, str], columns: list[str], named: dict[str, str]) -> bool:
    if named.get("thread_id") or named.get("parent_id"):
        return True
    linked = as_comments.keys() & {"thread_id", "parent_id"}
    review_signs = {"make", "model", "review", "reviewtext", "reviewid"} & set(map(bare_name, columns))
    return len(linked) == 2 or (bool(linked) and not review_signs)
