"""The posts of a forum's own export that its readers cannot see: spam, the bin, the queue, staff notes."""

from crawlers.files.cells import as_text, is_missing
from crawlers.files.fields import Fields
from crawlers.files.grid import bare_name

_STATES = {"spam", "trash", "post-trashed", "deleted", "moderated", "unapproved"}
_HIDING = {
    **dict.fromkeys(("commentapproved", "approved", "isapproved"), _STATES | {"0", "false", "f", "no"}),
    **dict.fromkeys(("status", "commentstatus", "messagestate"), _STATES),
    **dict.fromkeys(
        ("spam", "isspam", "deleted", "isdeleted", "hidden"), frozenset({"1", "true", "t", "yes"})
    ),
}
_WHISPERS = {"posttype": {"4"}}  # in Discourse


def hidden_rows(fields: Fields) -> set[int]:
    hiding = _HIDING | (_WHISPERS if "post_number" in fields.columns else {})
    rows: set[int] = set()
    for column, values in fields.chunk.columns.items():
        if (name := bare_name(column)) == "deletedat":
            rows.update(row for row, value in enumerate(values) if not is_missing(value) and value)
        elif name in hiding:
            rows.update(
                row for row, value in enumerate(values) if as_text(value).strip().lower() in hiding[name]
            )
    return rows
