"""From what a user types, such as "2009 chevy malibu" or "tranny", to a car or a subject of the reviews."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from pipeline.answers.review_index import Car, ReviewIndex
from pipeline.answers.subjects import OVERALL, name_of
from pipeline.answers.words import WORD, Keyword
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.reviews.vehicles import normalise_make, normalise_vehicle
from schemas.errors import ChaintreeError

YEAR = re.compile(r"(?<!\S)(?:19|20)\d\d(?!\S)")


def find_car(index: ReviewIndex, typed: str) -> Car:
    """A make, a model, a year or any of them together. Nothing, or "all", is every car."""
    if _key(typed) in ("", "all"):
        return Car()
    cars = index.cars()
    found = _named(cars, typed)
    if not found and (year := YEAR.search(typed)):  # Only now, since a model may be called 2008.
        rest = typed[: year.start()] + typed[year.end() :]
        found = [car._replace(year=int(year[0])) for car in (_named(cars, rest) if _key(rest) else [Car()])]
    if len(found) > 1:
        # A make that is misspelt in a stray row should not make the model ambiguous.
        counts = [int(index.of_car(car).sum()) for car in found]
        found = [car for car, count in zip(found, counts, strict=True) if 20 * count >= max(counts)]
    if len(found) > 1:
        raise ChaintreeError(f"{typed!r} could be {' or '.join(map(str, found))}. Give the make too.")
    if not found:
        names = [
            name
            for car in cars
            for name in (car.make, car.model, car.model and str(car.up_to("model")))
            if name
        ]
        if not names:
            raise ChaintreeError(f"There are no reviews of {typed!r}: the reviews name no make or model.")
        hint = _suggestion(typed, names)
        raise ChaintreeError(
            f"There are no reviews of {typed!r}.{hint} `chaintree complaints --by model` lists the cars."
        )
    if not any(map(found[0].covers, cars)):
        years = sorted({car.year for car in cars if car.year and found[0]._replace(year=None).covers(car)})
        raise ChaintreeError(
            f"There are no reviews of {found[0]}. Its years: {', '.join(map(str, years)) or 'none given'}."
        )
    return found[0]


def _named(cars: list[Car], typed: str) -> list[Car]:
    if makes := {Car(car.make) for car in cars if car.make and car.make == normalise_make(typed)}:
        return list(makes)
    models = {Car(car.make, car.model) for car in cars if car.model}
    called = sorted((car for car in models if _is_called(car, typed)), key=str)
    # Where some rows give no make, a model by itself covers them and the others.
    return [car for car in called if _key(str(car)) == _key(typed)][:1] or called


def variants_of(index: ReviewIndex, car: Car) -> list[str]:
    """The models that are counted apart from it, as a Camry Hybrid is from a Camry."""
    kin = (other.model for other in index.cars() if car.model and Car(car.make).covers(other))
    return sorted({model for model in kin if model and model.startswith(f"{car.model} ")})


def _is_called(car: Car, typed: str) -> bool:
    _, model = normalise_vehicle(car.make, typed)
    return _key(model or "") == _key(car.model or "") or _key(typed) == _key(str(car))


def find_subject(index: ReviewIndex, typed: str, vocabulary: Vocabulary) -> str:
    """A topic, else a term or its synonym. "term:interior" picks the term over the topic of that name."""
    name = " ".join(typed.lower().split())
    if name in ("", name_of(OVERALL)):
        return OVERALL
    subjects = {subject.lower(): subject for subject in index.subjects}
    terms = [name, vocabulary.term_of(name) or name, *Keyword(name).forms]
    for subject in (name, f"topic:{name}", *(f"term:{term}".lower() for term in terms)):
        if subject in subjects:
            return subjects[subject]
    raise ChaintreeError(
        f"No review gives an opinion on {typed!r}.{_suggestion(typed, map(name_of, index.subjects))} "
        "`chaintree complaints` lists the topics and parts, and `chaintree quotes --search` finds any word."
    )


def _key(name: str) -> str:
    return "".join(WORD.findall(name.lower()))


def _suggestion(typed: str, names: Iterable[str]) -> str:
    by_key = {_key(name): name for name in names}
    wanted = _key(YEAR.sub("", typed))
    begun = sorted(key for key in by_key if wanted and key.startswith(wanted))
    close = [by_key[key] for key in begun[:5] or get_close_matches(wanted, by_key, n=3, cutoff=0.7)]
    return f" Did you mean {' or '.join(close)}?" if close else ""
