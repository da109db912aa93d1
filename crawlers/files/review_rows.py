"""Reviews from the rows of a table."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from crawlers.files import cells
from crawlers.files.fields import Fields, Source
from crawlers.files.grid import SCALE_IN_NAME, Chunk
from crawlers.files.options import FileError
from schemas.merging import without_id
from schemas.records import Batch, Review

DETAIL_PREFIX = "details."  # before a further column's name, keeps it as it is
_VEHICLE = re.compile(
    r"(?:(?:used|new|certified) )?(?:(?P<year>(?:19|20)\d\d) )?"
    r"(?P<make>land rover|alfa romeo|aston martin|rolls royce|mercedes benz|am general|\S+) ?(?P<model>.*?)"
    r"(?: (?:sedan|suv|coupe|convertible|wagon|hatchback|minivan|van|pickup|truck|\ddr|\(.*"
    r"|(?:crew|double|regular|extended|quad|access|king|super|mega|club) ?cab|supercrew|crewmax)\b.*?| \(.*)?"
    r"(?: (?P<last>(?:19[5-9]|20[0-4])\d))?",
    re.I,
)
_START = 40  # characters, by which an edit is known
_DATED = re.compile(r"(?:19|20)\d\d \S+ \S")  # a "model" such as 2019 Kia Rio
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,](\d{0,5}[1-9]|0))?")
_SUMMARY = re.compile(r"(?:.{1,40} )?(?:(?:sub)?totals?|average|avg\.?|mean|median|count):?", re.I)


class ReviewRows:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._first_with_id: dict[int, tuple[int, str, int | None]] = {}

    def batches(self, chunk: Chunk) -> Iterator[Batch]:
        fields = Fields(self._source, chunk)
        texts, titles = _texts(fields), fields.labels("title")
        blank = (row for row, text in enumerate(texts) if not (text.strip() or titles[row]))
        if summaries := {row for row in blank if any(map(_SUMMARY.fullmatch, chunk.cells(row).values()))}:
            yield from self.batches(chunk.without(summaries))
            return
        if "id" in fields.columns and not self._ids_tell_reviews_apart:
            del fields.columns["id"]
        models = list(filter(None, fields.labels("model")[:200]))
        if (
            models
            and fields.columns.keys().isdisjoint(("make", "vehicle"))
            and all(map(_DATED.match, models))
        ):
            fields.columns["vehicle"] = fields.columns.pop("model")
        ratings = self._ratings(fields)
        vehicles = _vehicles(fields, "vehicle" in fields.columns and self._titles_lack_makes)
        columns = (texts, fields.ids("id"), *vehicles, fields.dates("date"), ratings, titles)
        rows = zip(*columns, fields.labels("author"), fields.labels("url"), _details(fields), strict=True)
        reviews = list(map(Review._make, rows))
        for row, review in enumerate(reviews):
            if not (review.text.strip() or review.title or review.rating is not None):
                fields.faults.setdefault(row, "it has no text")
        for batch, kept in fields.batches():
            batch.reviews = [reviews[row] for row in kept]
            if "id" in fields.columns and "id" not in self._source.options.columns:
                batch.reviews = [self._kept_apart(batch.site, review) for review in batch.reviews]
            batch.note = fields.unread(
                [*(() if "vehicle" in fields.columns else ("make", "model")), "date", "rating"]
            )
            yield batch

    def _kept_apart(self, site: str, review: Review) -> Review:
        """A second row with an id is an edit if it has the same car and start, or author and date."""
        if review.id is None or not review.text.strip():
            return review
        car, start = hash((review.make, review.model)), review.text.strip()[:_START].rstrip(".! ")
        signature = hash((review.author, review.date)) if review.author and review.date else None
        first_car, first_start, first_signature = self._first_with_id.setdefault(
            hash((site, review.id)), (car, start, signature)
        )
        is_alike = car == first_car and (start.startswith(first_start) or first_start.startswith(start))
        return review if is_alike or (signature and signature == first_signature) else without_id(review)

    @cached_property
    def _first_rows(self) -> Fields:
        return Fields(self._source, next(self._source.table.chunks()))

    @cached_property
    def _titles_lack_makes(self) -> bool:
        """Then "Grand Cherokee" is a model, and not Grand's Cherokee."""
        titles = self._first_rows.labels("vehicle")
        models = [split_vehicle(title)[1] for title in titles if title]
        return 5 * models.count(None) > len(models)

    @cached_property
    def _ids_tell_reviews_apart(self) -> bool:
        """A column `id` may number the cars or the owners. Upserts on it would lose reviews."""
        if "id" in self._source.options.columns:
            return True
        fields = self._first_rows
        rows = {
            row for row in zip(fields.labels("site"), fields.ids("id"), _texts(fields), strict=True) if row[1]
        }
        overwritten = len(rows) - len({row[:2] for row in rows})
        return overwritten < 3 or overwritten < len(rows) / 10

    def _ratings(self, fields: Fields) -> Sequence[float | None]:
        name = fields.columns.get("rating", "")
        in_name = SCALE_IN_NAME.search(name[:200])
        stated = self._source.options.rating_scale or (in_name and int(in_name[1]))

        def out_of_five(value: Any) -> float | None:
            rating = cells.read_rating(value)
            if rating is None:
                return None
            figure, scale = rating[0], rating[1] or stated or 5
            is_odd = rating[1] is None and not stated and (figure > 5 or 0 < figure < 1)
            if is_odd and (likely := self._other_scale):
                if self._source.lenient:
                    return None
                raise FileError(
                    f"{self._source.table.path} has ratings in {name!r} that are not out of 5, such as "
                    f"{figure:g}. Say what they are out of, as in --rating-scale {likely}, "
                    "or skip them with --column rating=."
                )
            if figure > scale:
                raise ValueError(f"is more than {scale:g}; --rating-scale says what ratings are out of")
            return figure if scale == 5 else round(figure * 5 / scale, 6)

        return fields.read("rating", out_of_five)

    @cached_property
    def _other_scale(self) -> int | None:
        """Where ratings above five are too many to be slips of the hand, or all are shares of one."""
        counts, highest = [0, 0], 0.0
        for chunk in self._source.table.chunks():
            for figure, scale in filter(None, Fields(self._source, chunk).read("rating", cells.read_rating)):
                counts[scale is None and figure > 5] += 1
                highest = max(highest, figure)
        if counts[True] > max(1, counts[False] / 20) or counts[True] >= counts[False]:
            return 10 if highest <= 10 else 100
        return 1 if highest <= 1 and counts[False] > 1 else None


def _texts(fields: Fields) -> Sequence[str]:
    """With the pros and the cons, where those are read, each as a paragraph."""
    texts = fields.texts()
    for field in ("pros", "cons"):
        if field in fields.columns:
            texts = [
                text if cells.is_missing(part) else f"{text}\n\n{field.title()}: {part}".lstrip()
                for text, part in zip(texts, fields.labels(field), strict=True)
            ]
    return fields.within_limit(texts)


@lru_cache(10_000)
def split_vehicle(title: str) -> tuple[str | None, str | None, int | None]:
    """'2004 Lexus IS 300 Sedan 4dr (3.0L)' is a Lexus, an IS 300, of 2004."""
    found = _VEHICLE.fullmatch(" ".join(title[:200].replace("_", " ").split()))
    if not found:
        return None, None, None
    model, year = found["model"], found["year"] or found["last"]
    if found["year"] and found["last"]:  # a 2020 Peugeot 2008
        model = f"{model} {found['last']}".strip()
    return found["make"], model or None, int(year) if year else None


def _vehicles(fields: Fields, titles_lack_makes: bool) -> list[Sequence[Any]]:
    """Make, model and year, each from its own column or else from the vehicle's title."""
    columns = [fields.labels("make"), fields.labels("model"), fields.read("year", cells.read_year)]
    if "vehicle" not in fields.columns:
        return columns
    split = [split_vehicle(title or "") for title in fields.labels("vehicle")]
    if titles_lack_makes:
        split = [(None, " ".join(filter(None, (make, model))) or None, year) for make, model, year in split]
    return [
        column if field in fields.columns else [parts[place] for parts in split]
        for place, (field, column) in enumerate(zip(("make", "model", "year"), columns, strict=True))
    ]


def detail_name(column: str) -> str:
    if column.startswith(DETAIL_PREFIX):
        return column.removeprefix(DETAIL_PREFIX)
    return re.sub(r"[\W_]+", "_", column).strip("_").lower() or column


def _details(fields: Fields) -> list[dict[str, str | float] | None]:
    """The further columns. Figures become numbers, so that every format of a table gives the same."""
    taken = {name for field, name in fields.columns.items() if field != "vehicle"}
    details: list[dict[str, str | float]] = [{} for _ in fields.chunk.lines]
    names: set[str] = set()
    for column, values in fields.chunk.columns.items():
        if column not in taken:
            name = detail_name(column)
            names.add(name := column if name in names else name)
            for found, text in zip(details, fields.within_limit(cells.labels(values)), strict=True):
                if text:
                    is_number = _PLAIN_NUMBER.fullmatch(text) and not re.search(r",\d{3}$", text)
                    found[name] = float(text.replace(",", ".")) if is_number else text
    return [found or None for found in details]
