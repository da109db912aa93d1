"""Tells text in another language from English. In doubt it says English, so that little is skipped."""

import re

_SURE_SIGNS = (" the ", " and ", " with ", " this ", " THE ")
_ENGLISH = frozenset(
    """the and is it of to for with this that my but not very have has had are on at you great good bad nice
    love car best poor too be it's don't i'm i've would after miles problems""".split()
)
# Common words of Spanish, Portuguese, French, Italian, German, Dutch, Swedish, Polish, Turkish and
# Indonesian that English does not have.
_FOREIGN = frozenset(
    """el la los las es muy y que de del un una para pero por con su lo se este esta está coche carro bueno
    buen buena excelente gusta mucho más tiene o é muito não com uma bom ótimo mas eu os le les est très et
    une des du je pas pour avec cette mais au ce voiture bonne j'ai c'est il che di molto non è della
    macchina sono ottima bella der das ist sehr und ein eine nicht ich mit für aber auf zu den gut wagen
    kein keine bin mein het een niet zeer ik voor maar heel erg deze goed och är inte mycket jag att det på
    bil bilen og ikke jest nie się bardzo że samochód bir çok bu için araba ve ama yang sangat ini tidak dan
    mobil rất và""".split()
)
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]{1,2})?")
_LAST_LATIN_LETTER = "\u024f"


def is_english(text: str) -> bool:
    if text.isascii() and any(map(text.__contains__, _SURE_SIGNS)):
        return True
    words = _WORD.findall(text.lower() if text.isupper() else text)
    other_script = sum(len(word) for word in words if word[-1] > _LAST_LATIN_LETTER)
    if 2 * other_script > sum(map(len, words)):
        return False
    # A capital past the first word marks a name, as in El Camino or Los Angeles.
    foreign = len(_FOREIGN.intersection([*words, *map(str.lower, words[:1])]))
    return foreign < 2 or foreign <= len(_ENGLISH.intersection(map(str.lower, words)))
