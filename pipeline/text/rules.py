"""Cleaning as a list of named regex rules, each counted, with a way back to the text as given."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pipeline.text.settings import CleanSettings
from schemas.errors import ChaintreeError

# The changes of length that one rule made, in order: (new start, new end, old start, old end).
Edits = list[tuple[int, int, int, int]]


@dataclass(frozen=True)
class Rule:
    """`re.sub` under a name. With `hints`, the search is skipped unless the text holds one of them."""

    name: str
    pattern: str
    replacement: str | Callable[[re.Match[str]], str] = " "
    hints: tuple[str, ...] = ()


def _characters(name: str, characters: str, replacement: str) -> Rule:
    return Rule(name, f"[{characters}]", replacement, tuple(characters))


ENTITIES = Rule("entities", r"&#?\w{2,8};", lambda match: html.unescape(match[0]), ("&",))

# Repeats that can fail further on are bounded, which keeps every rule linear.
COMMON_RULES = (
    Rule("control_characters", r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"),
    _characters("invisible_characters", "\xad\u200b\u200e\u200f\u2060\ufeff", ""),
    _characters("odd_spaces", "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    _characters("curly_apostrophes", "‘’‚‛´ʼ′", "'"),
    _characters("curly_quotes", "“”„‟″", '"'),
    _characters("hyphens", "‐‑‒–−", "-"),
    _characters("dashes", "—―", "--"),
    _characters("ellipses", "…", "..."),
    Rule("urls", r"(?:https?://|\bwww\.)[^\s<>\"]*[^\s<>\".,;:!?)\]']", " ", ("://", "www.")),
    Rule("email_addresses", r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[A-Za-z]{2,24}){1,4}\b", " ", ("@",)),
)


class Cleaner:
    """Applies the given rules and then the user's; `counts` holds the changes made, by rule."""

    def __init__(self, rules: Iterable[Rule], settings: CleanSettings) -> None:
        skipped = {name.lower() for name in settings.skip}
        chosen = [rule for rule in rules if rule.name not in skipped]
        chosen += [_parse_rule(name, line) for name, line in settings.rules.items()]
        self.counts: Counter[str] = Counter({rule.name: 0 for rule in chosen})
        self._steps = [(rule, re.compile(rule.pattern)) for rule in chosen]
        self._ascii_steps = [
            (rule, regex)
            for rule, regex in self._steps
            if not rule.hints or any(map(str.isascii, rule.hints))
        ]

    def clean(self, text: str) -> str:
        return self.trace(text)[0]

    def trace(self, text: str) -> tuple[str, list[Edits]]:
        """The cleaned text, and the edits of each rule that moved offsets."""
        history: list[Edits] = []
        # An entity may stand for any character.
        for rule, regex in self._ascii_steps if text.isascii() and "&" not in text else self._steps:
            if rule.hints:
                for hint in rule.hints:
                    if hint in text:
                        break
                else:
                    continue
            if regex.search(text):
                text, edits = self._apply(rule, regex, text)
                if edits:
                    history.append(edits)
        return text, history

    def _apply(self, rule: Rule, regex: re.Pattern[str], text: str) -> tuple[str, Edits]:
        edits: Edits = []
        shift = 0
        replacement = rule.replacement

        def replace(match: re.Match[str]) -> str:
            nonlocal shift
            if isinstance(replacement, str):
                new = match.expand(replacement) if "\\" in replacement else replacement
            else:
                new = replacement(match)
            start, end = match.span()
            self.counts[rule.name] += new != match[0]
            if len(new) != end - start:
                edits.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
            return new

        return regex.sub(replace, text), edits


def _parse_rule(name: str, line: str) -> Rule:
    pattern, arrow, replacement = line.rpartition("=>")
    rule = Rule(name, pattern.strip(), replacement.strip()) if arrow else Rule(name, line.strip())
    try:
        if not rule.pattern:
            raise re.error("the pattern is empty")
        re.sub(rule.pattern, rule.replacement, "")
    except (re.error, IndexError, OverflowError) as error:
        raise ChaintreeError(
            f"The cleaning rule {name!r} under [clean] is not valid: {error}. "
            f"Write it as: {name} = REGEX => REPLACEMENT"
        ) from error
    return rule
