import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.offsets import restore_offsets
from pipeline.text.rules import COMMON_RULES, Cleaner, Rule
from pipeline.text.settings import CleanSettings
from schemas.errors import ChaintreeError


def test_each_rule_counts_its_changes():
    cleaner = Cleaner(COMMON_RULES, CleanSettings())
    assert cleaner.clean("It’s “ok”\x00see www.a.example/b, me@a.example") == 'It\'s "ok" see  ,  '
    changed = {name: count for name, count in cleaner.counts.items() if count}
    assert changed == {
        "curly_apostrophes": 1,
        "curly_quotes": 2,
        "control_characters": 1,
        "urls": 1,
        "email_addresses": 1,
    }


def test_users_add_and_skip_rules():
    rules = {"slang": r"(?i)\btranny\b => transmission", "swap": r"(\d+)k => \1,000", "footer": "Read more"}
    cleaner = Cleaner(COMMON_RULES, CleanSettings(skip=("Curly_Quotes",), rules=rules))
    assert cleaner.clean("“Tranny” at 9k.Read more") == "“transmission” at 9,000. "
    assert [cleaner.counts[name] for name in rules] == [1, 1, 1]


@pytest.mark.parametrize(
    "line", ["(unclosed", r"a => \2", r"a => \g<name>", "=> x", "a{99999999999999999999}"]
)
def test_a_bad_rule_is_named(line):
    with pytest.raises(ChaintreeError, match="'mine'"):
        Cleaner((), CleanSettings(rules={"mine": line}))


@given(st.text("abxyz ", max_size=30))
def test_untouched_characters_find_their_way_back(text):
    rules = [Rule("grow", "x", "123"), Rule("drop", "y+", ""), Rule("shrink", "z+1?", "-")]
    cleaned, history = Cleaner(rules, CleanSettings()).trace(text)
    starts = np.array([place for place, letter in enumerate(cleaned) if letter in "ab"], int)
    ends = starts + 1
    restore_offsets(starts, ends, history)
    assert starts.tolist() == [place for place, letter in enumerate(text) if letter in "ab"]
    assert (ends == starts + 1).all()
