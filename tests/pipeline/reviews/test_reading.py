import pytest

from pipeline.reviews.reading import clean_texts, read_reviews
from pipeline.reviews.rules import REVIEW_RULES
from pipeline.text.settings import BUILT_IN_RULES, CleanSettings
from schemas.errors import ChaintreeError

SETTINGS = CleanSettings()


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("<p>Good <b>ride</b></p>Bad<br/>seats", "\n\nGood ride\n\nBad\n\nseats"),
        ("<20 mpg <sigh> <a bit> slow", "<20 mpg <sigh> <a bit> slow"),
        ("It&#8217;s black &amp; white", "It's black & white"),
        ("Itâ€™s a coupÃ©", "It's a coupé"),
        ("I don?t know why?so sad", "I don't know why?so sad"),
        ("It\\'s fine", "It's fine"),
    ],
)
def test_markup_and_damage_are_cleaned(text, cleaned):
    assert clean_texts([text], SETTINGS)[0].text == cleaned


def test_only_a_real_rule_can_be_skipped():
    assert [rule.name for rule in REVIEW_RULES] == BUILT_IN_RULES
    with pytest.raises(ChaintreeError, match=r"'url'.*urls"):
        CleanSettings(skip=("url",))


def test_offsets_are_in_the_text_as_given():
    text = "<div class='r'>It&#39;s sm\xadooth… see http://a.example now</div>"
    tokens = read_reviews(["First.", text], SETTINGS)
    assert tokens.sentences()[1] == ["It", "'s", "smooth", "...", "see", "now"]
    given = [text[start:end] for start, end in zip(tokens.starts[2:], tokens.ends[2:], strict=True)]
    assert given == ["It", "&#39;s", "sm\xadooth", "…", "see", "now"]


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("", "empty"),
        (" <br> ... ", "empty"),
        ("El coche es muy bueno y no gasta mucho.", "other_language"),
        ("Das Auto ist sehr gut.", "other_language"),
        ("Très bonne voiture.", "other_language"),
        ("Ottima macchina, molto comoda.", "other_language"),
        ("Отличная машина Toyota", "other_language"),
        ("这辆车很省油", "other_language"),
        ("Excelente carro", "other_language"),
        ("Junk", None),
        ("👍", None),
        ("Drove my El Camino from LA to Las Vegas, great", None),
        ("El Camino, LA dealer, smooth ride", None),
        ("Smooth, quiet, très chic", None),
    ],
)
def test_only_empty_and_foreign_reviews_are_skipped(text, skipped):
    assert clean_texts([text], SETTINGS)[0].skipped == skipped
    assert len(read_reviews([text], SETTINGS).sizes) == (skipped is None)


@pytest.mark.parametrize(
    "unit", ["a", "1", "1.", "a@", "a.", "a-", "<a ", "&", "www.", "http://.", "a'", "é", "!"]
)
def test_a_huge_token_is_read(unit):
    """A pattern that is quadratic would not finish."""
    assert clean_texts([f"{unit * (2**20 // len(unit))} the end"], SETTINGS)[0].text.endswith(" the end")
    text = f"{unit * (2**17 // len(unit))} the end"
    assert read_reviews([text], SETTINGS).ends[-1] == len(text)
