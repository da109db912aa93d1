"""One spelling for each make and model, whatever the case, spacing or nickname it came with."""

import re
import unicodedata
from functools import lru_cache

_NICKNAMES = {
    "Chevrolet": "chevy chev chevrolette",
    "Mercedes-Benz": "mercedes benz mb",
    "Volkswagen": "vw volkswagon",
    "Cadillac": "caddy",
    "BMW": "bimmer beemer",
    "Alfa Romeo": "alfa",
    "Infiniti": "infinity",
    "Hyundai": "hyundia",
    "Oldsmobile": "olds",
}
_MAKES = """Acura, Aston Martin, Audi, Buick, BYD, Chrysler, Citroën, Dodge, Fiat, Ford, GMC, Honda, Hummer,
    Jaguar, Jeep, Kia, Land Rover, Lexus, Lincoln, Mazda, McLaren, Mercury, MG, MINI, Mitsubishi, Nissan,
    Peugeot, Pontiac, Porsche, Ram, Renault, Rolls-Royce, Saab, Saturn, Scion, SEAT, Škoda, Subaru, Suzuki,
    Tesla, Toyota, Volvo"""
# Names that the general rule in `_spell` would get wrong, or that people write both joined and apart.
_MODELS = """4Runner, RAV4, C-HR, bZ4X, Land Cruiser, FJ Cruiser, PT Cruiser, CR-V, HR-V, CR-Z, GT-R, CTS-V,
    LaCrosse, LeSabre, TrailBlazer, EcoSport, C-Max, Mustang Mach-E, Town & Country, Santa Fe, Monte Carlo,
    Grand Prix, Grand Cherokee, Grand Caravan, Mazda2, Mazda3, Mazda5, Mazda6, Mazdaspeed3, Mazdaspeed6,
    MX-5 Miata, tC, xA, xB, xD, iQ, FR-S, e-tron, ID.4, fortwo, IS F, 9-3, 9-5, Model 3, Model S, Model X,
    Model Y, Mark LT, Crosstrek, Outback, i3, i4, i8, i10, i20, i30"""
_MODEL_NICKNAMES = {
    "MX-5 Miata": "miata mx5",
    "Corvette": "vette",
    "Town & Country": "townandcountry",
    "4Runner": "fourrunner",
    "Mazdaspeed3": "mazdaspeedmazda3",
    "Mazdaspeed6": "mazdaspeedmazda6",
}
_TRIMS = frozenset(
    "2wd 4wd 4x4 awd base ce dx ex exl fwd l lariat le limited ls lt ltz lx platinum premium rwd se sel sl"
    " sle slt sr5 sv sxt titanium touring v6 v8 xle xlt xse".split()
)
_SHORT_WORDS = frozenset(
    "air ale and ask bus cab car eco eos fit fox gen ion jet low max new one pro ram red rio sky the top up"
    " van way duo joy neo zoe".split()
)
# What joins the letters and digits of a name such as F-150 or ES 350; for other makes, nothing.
_JOINERS = {"Lexus": " ", "Mazda": "-"}
_HYPHENATED_SERIES = re.compile(r"[fe][1-7]50|[cmr]x\d\d?")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _table(names: str, nicknames: dict[str, str]) -> dict[str, str]:
    table = {_key(name): " ".join(name.split()) for name in [*names.split(","), *nicknames]}
    return table | {nickname: name for name, others in nicknames.items() for nickname in others.split()}


_MAKE_BY_KEY = _table(_MAKES, _NICKNAMES)
_MODEL_BY_KEY = _table(_MODELS, _MODEL_NICKNAMES)


@lru_cache(maxsize=4096)
def normalise_vehicle(make: str | None, model: str | None) -> tuple[str | None, str | None]:
    """Also drops a make repeated in the model ("Chevy Malibu"), and takes it from there if it is missing."""
    make = normalise_make(make)
    words = _words(model or "")
    for size in (2, 1):
        named = _MAKE_BY_KEY.get(_key("".join(words[:size]))) if len(words) > size - (not make) else None
        if named and make in (None, named):
            make, words = named, words[size:]
            break
    return make, _spell_model(make, words) or None


def normalise_make(make: str | None) -> str | None:
    if make is None:
        return None
    return _MAKE_BY_KEY.get(_key(make)) or " ".join(map(_spell, _words(make))) or None


def normalise_model(model: str | None, make: str | None = None) -> str | None:
    return normalise_vehicle(make, model)[1]


def _words(name: str) -> list[str]:
    return re.sub(r"[_\-‐‑–]", " ", name.lower()).split()


def _spell_model(make: str | None, words: list[str]) -> str:
    if make == "Mazda" and words and words[0].isdigit() and len(words[0]) == 1:
        words = ["mazda", *words]
    # The longest start that is a known name, or a series such as "f 150", is spelt as a whole.
    for size in range(min(len(words), 3), 0, -1):
        if head := _spell_name(make, _key("".join(words[:size])), size):
            return " ".join([head, *map(_spell, _without_trim(words[size:]))])
    return " ".join(map(_spell, words[:1] + _without_trim(words[1:])))


def _without_trim(words: list[str]) -> list[str]:
    while words and words[-1] in _TRIMS:
        words = words[:-1]
    return words


def _spell_name(make: str | None, key: str, size: int) -> str | None:
    if key in _MODEL_BY_KEY:
        return _MODEL_BY_KEY[key]
    if size > 2:
        return None
    if match := re.fullmatch(r"(\d)series", key):
        return f"{match[1]} Series"
    if match := re.fullmatch(r"([a-z]{1,3})class", key):
        return f"{match[1].upper()}-Class"
    if match := re.fullmatch(r"(\d{3})(z|x?i|d|e)", key):
        return match[1] + match[2].replace("z", "Z")
    match = re.fullmatch(r"([a-z]{1,3})(\d{1,4})([a-z]?)", key)
    if not match or match[1] in _SHORT_WORDS:
        return None
    hyphenated = make in (None, "Ford") and _HYPHENATED_SERIES.fullmatch(key)
    joiner = "-" if hyphenated else _JOINERS.get(make or "", "")
    return match[1].upper() + joiner + match[2] + (match[3] if match[3] in "hit" else match[3].upper())


def _spell(word: str) -> str:
    is_code = any(map(str.isdigit, word)) or (len(word) <= 3 and word not in _SHORT_WORDS)
    return word.upper() if is_code else word.capitalize()
