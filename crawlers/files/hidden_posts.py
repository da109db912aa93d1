"""The posts of a forum's own export that its readers cannot see: spam, the bin, the queue, staff notes."""

import re

from crawlers.files.cells import FLAGS, as_text
from crawlers.files.fields import Fields
from crawlers.files.grid import bare_name

_STATES = {"spam", "trash", "post-trashed", "deleted", "moderated", "unapproved"}
_YES = {word for word, flag in FLAGS.items() if flag}
_NO = FLAGS.keys() - _YES
_HIDING = {
    **dict.fromkeys(("commentapproved", "approved", "isapproved"), _STATES | _NO),
    **dict.fromkeys(("status", "commentstatus", "messagestate"), _STATES),
    **dict.fromkeys(("spam", "isspam", "deleted", "isdeleted", "hidden"), _YES),
}
_TIME = re.compile(r"^(?!0001-|1970-).*[1-9]")  # and not what stands for never
_WHISPERS = {"posttype": {"4"}}  # in Discourse


def hidden_rows(fields: Fields) -> set[int] | None:
    """None where no column says."""
    hiding = _HIDING | (_WHISPERS if "post_number" in fields.columns else {})
    marks = []
    for column, values in fields.chunk.columns.items():
        if (name := bare_name(column)) == "deletedat":
            marks.append([_TIME.search(as_text(value)[:100]) is not None for value in values])
        elif name in hiding:
            marks.append([as_text(value).strip().lower() in hiding[name] for value in values])
    return {row for flags in marks for row, flag in enumerate(flags) if flag} if marks else None
