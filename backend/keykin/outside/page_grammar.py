"""The phrases of a line that name an offer.

No tagger covers seven languages at a small size, so words are told apart by the lists in `page_words.toml`.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from keykin.text.words import fold, has_digit, lowered, singular, word_classes

MOST_WORDS = 5
_TOKEN = re.compile(r"\b(?:dell|qu|un|[cdjlns])'|24/7|[\w\ufffd]+(?:['.-]\w+)*(?:-(?= ))?|\S")

Phrase = tuple[str, ...]


class _Grammar:
    """Finds the phrases that name an offer, in one language."""

    def __init__(self, language: str) -> None:
        lists = tomllib.loads(Path(__file__).with_name("page_words.toml").read_text("utf-8"))[language]
        self.language = language
        self.forms: dict[str, str] = {name: lists.pop(name) for name in ("in", "near", "price", "emergency")}
        self._action_first = "adjectives" in lists
        self._of = lists["of"].split()[0]
        groups = [group.split("/") for group in lists["trades"].split()]
        self.trades = {fold(word): group for group in groups for word in group}
        lists["trades"] = " ".join(self.trades)
        self._patterns = {
            name: re.compile("|".join(map(_key, text.replace("+", r"\+").replace("*", r"[\w/'-]*").split())))
            for name, text in lists.items()
        }
        self.roles = lru_cache(1 << 14)(self._roles)

    def has(self, word: str, *roles: str) -> bool:
        return not self.roles(word).isdisjoint(roles)

    def says(self, line: str, role: str) -> bool:
        found = tokens_of(line)[:40]
        return any(self.has("-".join(found[at : at + size]), role) for at in range(len(found)) for size in (1, 2, 3))

    def is_work(self, phrase: Phrase) -> bool:
        return self.has(phrase[0] if self._action_first else phrase[-1], "actions")

    def in_heading(self, tokens: list[str]) -> Iterator[Phrase]:
        """Of a heading that is a sentence, only the kinds of work that it names."""
        for is_stop, group in groupby(tokens, lambda word: self.has(word, "stop")):
            part = [] if is_stop else list(group)
            if "?" in tokens or any(map(self._is_grammar, part)):
                yield from (phrase for phrase in self._in_clauses(part) if self.is_work(phrase) and len(phrase) > 1)
            else:
                yield from self._spread(part, in_text=False)

    def in_text(self, tokens: list[str]) -> Iterator[Phrase]:
        """Kinds of work, and in English the things that its first sentence lists: "dripping taps, blocked drains"."""
        opening = f" {' '.join(tokens[: [*tokens, '.'].index('.')])} ."
        for phrase in self._in_clauses(tokens):
            if self.is_work(phrase):
                if len(phrase) > 1 or (self.language in ("de", "nl") and len(phrase[0]) > 13):
                    yield phrase
            elif self.language == "en" and len(phrase) == 2 and not self.has(phrase[1], "vague"):
                text = re.escape(text_of(phrase))
                is_listed = re.search(rf" {text} ,|, (\w+ )?(and |or )?{text} [.—–]", opening)
                if is_listed and (singular(phrase[1]) != phrase[1] or self.has(phrase[1], "nouns")):
                    yield phrase

    def _roles(self, word: str) -> frozenset[str]:
        if "\ufffd" in word:
            return frozenset(["empty"])
        if not word[0].isalnum() and word not in "&+":
            return frozenset(["and" if word in ",/" else "stop"])
        return frozenset(name for name, pattern in self._patterns.items() if pattern.fullmatch(_key(word)))

    def _is_grammar(self, word: str) -> bool:
        return self.has(word, "grammar") and not self.has(word, "links", "and", "actions")

    def _in_clauses(self, tokens: list[str]) -> Iterator[Phrase]:
        def breaks(word: str) -> bool:
            return self._is_grammar(word) or (self.has(word, "links", "articles", "stop") and not self.has(word, "of"))

        for is_break, group in groupby(tokens, breaks):
            if not is_break:
                yield from self._spread(list(group), in_text=True)

    def _spread(self, tokens: list[str], in_text: bool) -> Iterator[Phrase]:
        """Gives two phrases for "boiler repair and installation", and three for "repair of taps, pipes and drains"."""
        has = self.has
        tokens = [word for word in tokens if not has(word, "praise") or has(word, "actions")]
        parts = [self._trimmed(tuple(group)) for is_and, group in groupby(tokens, self._is_and) if not is_and]
        parts = [part for part in parts[:12] if part]

        def leads_with_action(part: Phrase) -> bool:
            return len(part) > 1 and has(part[0], "actions") and (self._action_first or has(part[1], "of"))

        action: Phrase = ()
        for at, part in enumerate(parts):
            is_action = len(part) == 1 and has(part[0], "actions")
            before, after = (next((p for p in side if len(p) > 1), ()) for side in (parts[:at][::-1], parts[at + 1 :]))
            if leads_with_action(part):
                action = (part[0], self._of) if has(part[1], "of") else ()
            elif is_action and leads_with_action(after):
                part += after[1:]
            elif action and not has(part[0], "actions", "nouns", "vague") and (len(part) < 3 or has(part[1], "of")):
                part = action + part
            elif self.language == "en" and len(part) == 1:
                if is_action and before and has(before[-1], "actions", "vague"):
                    part = before[len(before) > 2 and has(before[0], "vague") : -1] + part
                elif (
                    not (is_action or in_text or part[0].endswith("s")) and after and has(after[-1], "actions", "vague")
                ):
                    part += after[-1:]
            if (phrase := self._as_typed(part, in_text)) and self._names_an_offer(phrase, in_text):
                yield phrase

    def _as_typed(self, part: Phrase, in_text: bool) -> Phrase:
        has = self.has
        if not self._action_first and len(part) > 2 and has(part[0], "actions") and has(part[1], "of"):
            is_a_thing = self.language != "en" or "NOUN" in word_classes(part[-1])
            return (*self._trimmed(part[2:]), part[0]) if is_a_thing else ()
        if in_text and self._action_first:
            part = next((part[at:] for at, word in enumerate(part) if has(word, "actions")), ())
            # What follows a noun directly and is no adjective is the sentence's verb.
            ends = (
                at for at in range(1, len(part)) if not (has(part[at], "of", "adjectives") or has(part[at - 1], "of"))
            )
            part = part[: next(ends, None)]
        while len(part) > MOST_WORDS and (links := [at for at, word in enumerate(part) if has(word, "links")]):
            part = self._trimmed(part[: links[-1]])
        return part

    def _names_an_offer(self, phrase: Phrase, in_text: bool) -> bool:
        has = self.has
        telling = [word for word in phrase if not (has(word, "links", "articles", "vague") or has_digit(word))]
        if len(phrase) > MOST_WORDS or any(has(word, "empty") or word[-1] == "-" for word in phrase):
            return False
        if all(len(word) < 3 for word in telling):
            return False
        if in_text and (any(map(has_digit, phrase)) or (len(telling) == 1 < len(phrase) and self.is_work(phrase))):
            return False
        if self.language != "en":
            return True
        if in_text and (len(phrase) > 3 or "of" in phrase or any(map(_is_verb_or_plural, phrase[:-1]))):
            return False
        last = phrase[-1]
        return "NOUN" in (word_classes(last) or {"NOUN"}) or has(last, "actions", "nouns") or singular(last) != last

    def _is_and(self, word: str) -> bool:
        return self.has(word, "and")

    def _trimmed(self, part: Phrase) -> Phrase:
        kept = [at for at, word in enumerate(part) if not self.has(word, "links", "articles")]
        return part[kept[0] : kept[-1] + 1] if kept else ()


grammar_of = cache(_Grammar)


def _key(word: str) -> str:
    """Accents are often left out, but they are all that tells "é" from "e"."""
    return fold(word) if len(word) > 2 else word


def tokens_of(line: str) -> list[str]:
    return _TOKEN.findall(lowered(line).replace("’", "'"))


def text_of(phrase: Phrase) -> str:
    return " ".join(phrase).replace("' ", "'")


def _is_verb_or_plural(word: str) -> bool:
    classes = word_classes(word)
    return singular(word) != word or (bool(classes) and classes <= {"VERB", "ADV"} and not word.endswith(("ed", "ing")))
