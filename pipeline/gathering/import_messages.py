"""What an import did, in a sentence or two."""

from pipeline.terminal import counted
from schemas.counts import Counts
from schemas.holdings import Outcome


def describe(outcome: Outcome) -> str:
    if outcome.forgotten:
        return "not imported, because its source has been forgotten."
    sentences = ["unchanged since it was imported." if outcome.unchanged else _counts(outcome)]
    if outcome.dropped:
        sentences.append(f"Dropped {counted(outcome.dropped, 'earlier row')} that it no longer holds.")
    if outcome.missing:
        when = " once no row is rejected" * outcome.has_rejected
        sentences.append(
            f"It no longer holds {outcome.missing:,} of its earlier rows; --replace drops them{when}."
        )
    if outcome.resembles:
        path, lacking = outcome.resembles
        sentences.append(
            f"It repeats {path} but for {counted(lacking, 'row')} of that file, still stored. "
            "To drop them, save it over that file and add --replace."
        )
    return " ".join(sentences)


def in_all(outcomes: list[Outcome]) -> str:
    counts = sum((outcome.counts for outcome in outcomes), Counts())
    unchanged = sum(outcome.unchanged for outcome in outcomes)
    files = counted(len(outcomes), "file") + (f", {unchanged:,} of them unchanged" if unchanged else "")
    return f"{files}; {_counts(Outcome(counts))}"


def _counts(outcome: Outcome) -> str:
    counts = outcome.counts
    parts = []
    if counts.reviews.total:
        parts.append(counted(counts.reviews.new, "new review"))
    if counts.threads.total:
        parts += [counted(counts.comments.new, "new comment"), counted(counts.threads.new, "new thread")]
    for field, words in (
        ("updated", "updated"),
        ("unchanged", "already stored"),
        ("repeated", "repeated and stored once"),
        ("forgotten", "kept out as forgotten"),
    ):
        if number := sum(
            getattr(tally, field) for tally in (counts.reviews, counts.comments, counts.openings)
        ):
            parts.append(f"{number:,} {words}")
    return (", ".join(parts) or "nothing new") + (f" (source {outcome.site})." if outcome.site else ".")
