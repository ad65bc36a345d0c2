"""A landing page's services or products, as people type them.

Headings say what is sold, the title says by which trade, and the text under a heading says it in other words.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile, zip_longest

from keykin.outside.landing_page import Page, Section
from keykin.outside.page_grammar import MOST_WORDS, Phrase, grammar_of, text_of, tokens_of
from keykin.text.keywords import fault, parse
from keykin.text.places import find_places
from keykin.text.words import fold, language_of, lowered, singular, stem, word_classes, words, zipf

_MOST_IDEAS, _MOST_SECTIONS, _MOST_REWORDINGS = 150, 150, 6
_FEW_SECTIONS = 10  # On a page with fewer, the text under a slogan is read too.
# On the Zipf scale: a word this common has other meanings, so it needs its trade beside it.
_AMBIGUOUS = 3.3
_NAME = r"\b[A-ZÀ-Ý][\w'’-]{1,30}"
_NAMES = re.compile(rf"{_NAME}(?: (?:d[aeo]s? )?{_NAME}){{0,3}}")

Idea = tuple[str, str]  # A keyword and its theme.


def page_keywords(page: Page) -> list[Idea]:
    """Best first: the trade, each offer, each with the place, then other wordings."""
    return _Reading(page).keywords()


class _Reading:
    def __init__(self, page: Page) -> None:
        self._page, self._sections = page, page.sections[:_MOST_SECTIONS]
        lines = [line for part in self._sections for line in (part.heading, *part.paragraphs, *part.items)]
        self._text = " | ".join([page.description, *lines])
        # Not the page's `lang`: templates say "en" whatever is written in them.
        self._sample = [word for word in tokens_of(f"{page.title} {self._text[:3000]}") if word.isalpha()]
        self._grammar = grammar_of(language_of(self._sample))
        self._top = [page.title, *[part.heading for part in self._sections if part.level == 1][:1]]
        written = set(re.findall(r"(?<![\w@./])\w+(?![\w@]|\.\w)", self._text))
        self._in_lower_case = {self._stem(word) for word in written if word.islower()}
        self._places = self._find_places()
        anywhere = "|".join(re.escape(lowered(place)) for place in sorted(self._places, key=len, reverse=True))
        self._placed = re.compile(rf"\b({self._grammar.forms['in']} )?({anywhere or '(?!)'})\b")

    def keywords(self) -> list[Idea]:
        grammar, forms = self._grammar, self._grammar.forms
        if not self._page.offers and 2 * sum(zipf(word, grammar.language) > 0 for word in self._sample) < len(
            self._sample
        ):
            return []  # In another language, a slogan cannot be told from an offer.
        offers = list(self._offers())
        sold = {self._stem(word) for _, phrases, _ in offers for phrase in phrases for word in phrase}
        names = {
            word
            for word in tokens_of(" ".join(self._top))
            if not (grammar.roles(word) or self._stem(word) in sold or self._stem(word) in self._in_lower_case)
        }
        opening = " | ".join([*self._top, self._page.description, *(theme for theme, _, _ in offers)])
        trade: list[str] = next((grammar.trades[word] for word in words(opening) if word in grammar.trades), [])
        topics = trade[:1] + self._topics(names, sold, bool(trade))
        if trade and grammar.says(opening[:300], "urgent"):
            topics.insert(1, forms["emergency"].format(trade[0]))
        main = topics[0].capitalize() if topics else ""

        named, mined = [], []
        intro = Section(1, "", [self._page.description, *chain(*(part.paragraphs[:1] for part in self._sections[:2]))])
        for theme, phrases, section in [*offers, (main, [], intro)]:
            others = [text_of(phrase) for phrase in self._said_under(section) if names.isdisjoint(phrase)]
            named.append([(self._standing_alone(phrase, trade, others), theme) for phrase in phrases])
            mined.append([(text, theme or main) for text in others[:_MOST_REWORDINGS]])
        general, headed, reworded = [(topic, main) for topic in topics], _in_turns(named), _in_turns(mined)

        def each(form: str, ideas: list[Idea]) -> list[Idea]:
            return [(form.format(text), theme) for text, theme in ideas if form and text.count(" ") < MOST_WORDS - 1]

        is_a_shop = not trade and any(offer.codes for offer in self._page.offers)
        place = lowered(self._places[0]) if self._places and not is_a_shop else ""
        there, firsts = place and f"{{}} {place}", sum(map(bool, named))
        ideas = [*general[:1], *each(there, general[:1]), *headed[:firsts], *general[1:], *headed[firsts:]]
        ideas += _in_turns([each(there, _in_turns([headed, general[1:]])), reworded])
        ideas += each(place and f"{{}} {forms['in']} {place}", general[:1]) + each(there, reworded)
        ideas += each(
            forms["near"] if place or trade or any(map(grammar.is_work, map(tuple, map(str.split, topics)))) else "",
            general[:2] + headed,
        )
        ideas += each(forms["price"], headed + general[:1] + reworded)
        distinct: dict[tuple[str, ...], Idea] = {}
        for text, theme in ideas:
            if not fault(keyword := parse(text).text) and len(keyword) <= 80:
                distinct.setdefault(tuple(sorted(map(singular, words(keyword)))), (keyword, theme))
        return list(distinct.values())[:_MOST_IDEAS]

    def _offers(self) -> Iterator[tuple[str, list[Phrase], Section]]:
        """Each theme, with the phrases that name it and the section that tells of it."""
        grammar = self._grammar
        for offer in self._page.offers[:_MOST_SECTIONS]:
            name = offer.title.partition(",")[0] if offer.codes else offer.title
            phrases = self._named_by(name) + self._named_by(offer.category.rpartition(">")[2])
            if offer.codes and grammar.language == "en":
                # Without its maker and model, as those type it who know neither.
                kind = takewhile(self._is_ordinary, tokens_of(re.split(r" [|–—-] | for | with |\(", name)[0])[::-1])
                phrases += [phrase for phrase in self._named_by(" ".join([*kind][2::-1])) if len(phrase) > 1]
            yield _theme(offer.title), phrases, Section(2, "", [offer.snippet])
        found = self._under_headings()
        # Where a page has a list of offers, a heading elsewhere must name a kind of work to count.
        has_list = sum(is_listed for _, is_listed in found) > 1
        for section, is_listed in found:
            spelled_out = [line for line in section.paragraphs[:1] if len(section.heading) < 4 and line.count(" ") < 3]
            phrases = self._named_by("".join(spelled_out) or section.heading)
            is_a_list = grammar.says(section.heading, "offers")
            if not is_listed and (has_list or grammar.says(section.heading, "praise")):
                phrases = [phrase for phrase in phrases if len(phrase) > 1 and grammar.is_work(phrase)]
            items = [item for item in section.items[:30] if len(item.split()) <= MOST_WORDS + 2]
            if is_a_list and not is_listed:
                yield from ((_theme(item), self._named_by(item), Section(7, "")) for item in items)
            elif phrases or is_listed:
                # Kinds stand alone or as titles, such as "Chocolate Cake". Other items only say what is included.
                items = [item for item in items if item.istitle() or (is_listed and not section.paragraphs)]
                kinds = [phrase for item in items for phrase in self._named_by(item)]
                phrases = phrases + kinds or list(self._said_under(section))[:1]
            if phrases or is_listed or len(found) < _FEW_SECTIONS:
                yield _theme(section.heading) if phrases else "", phrases, section

    def _under_headings(self) -> list[tuple[Section, bool]]:
        """The sections that may name an offer, and whether each stands in a list of offers."""
        grammar, found = self._grammar, []
        above = [(0, 0, "")]  # The level, number and kind of each heading that this one stands under.
        works: dict[int, list[bool]] = defaultdict(list)
        for number, section in enumerate(self._sections[1:], 1):
            while above[-1][0] >= section.level:
                above.pop()
            _, parent, kind = above[-1]
            within, is_work = kind, any(map(grammar.is_work, self._named_by(section.heading)))
            # Designers put "Our services" in small type above a heading that is only a slogan.
            label = "".join(line for line in self._sections[number - 1].paragraphs[-1:] if line.count(" ") < 3)
            if section.heading not in self._top and within != "asides":
                if grammar.says(section.heading, "asides") and not (is_work and within == "offers"):
                    kind = "asides"
                elif (
                    len(section.heading) > 5
                    and section.heading in self._page.title
                    and not self._is_name(section.heading)
                ):
                    kind = within = "offers"
                elif grammar.says(section.heading, "offers") or (section.level == 2 and grammar.says(label, "offers")):
                    kind = "offers"
            above.append((section.level, number, kind))
            if kind != "asides" and section.heading not in self._top and not self._is_name(section.heading):
                works[parent].append(is_work)
                found.append((section, within, parent))
        return [(section, kind == "offers" or 3 * sum(works[up]) >= len(works[up]) > 2) for section, kind, up in found]

    def _topics(self, names: set[str], sold: set[str], has_trade: bool) -> list[str]:
        """What the title and the main heading call the business, less its name."""
        grammar, topics = self._grammar, []
        for line in self._top:
            for phrase in grammar.in_heading(["|" if word in names else word for word in self._unplaced(line)]):
                known = [self._stem(word) in sold or grammar.has(word, "trades", "actions") for word in phrase]
                if len(phrase) == 1:
                    is_topic = known[0] and (not has_trade or not self._is_ambiguous(phrase[0]))
                else:
                    is_plain = all(
                        is_known or grammar.roles(word) for is_known, word in zip(known, phrase, strict=True)
                    )
                    is_topic = (any(known) and is_plain) or (
                        text_of(phrase) in self._text and (any(known) or line == self._page.title)
                    )
                if is_topic and not (grammar.has(phrase[0], "actions") and grammar.has(phrase[-1], "vague")):
                    topics.append(text_of(phrase))
        return list(dict.fromkeys(topics))[:5]

    def _named_by(self, line: str) -> list[Phrase]:
        return list(self._grammar.in_heading(self._unplaced(line)))

    def _said_under(self, section: Section) -> Iterator[Phrase]:
        for line in section.paragraphs[:2] + section.items[:10]:
            yield from self._grammar.in_text(self._unplaced(line[:400]))

    def _standing_alone(self, phrase: Phrase, trade: list[str], others: list[str]) -> str:
        """On a dentist's page, "Bridges" is clear. As a keyword it needs the text's fuller wording, or the trade."""
        word = phrase[0]
        if len(phrase) > 1 or not self._is_ambiguous(word):
            return text_of(phrase)
        fuller = next((other for other in others if singular(fold(word)) in map(singular, words(other))), "")
        if not fuller and self._grammar.has(word, "actions") and others:
            return others[0]
        if fuller or not trade:
            return fuller or word
        if self._grammar.language != "en":
            return f"{trade[0]} {word}"
        return f"{word} {trade[0]}" if "ADJ" in word_classes(word) else f"{trade[-1]} {word}"

    def _is_ambiguous(self, word: str) -> bool:
        language = self._grammar.language
        is_common = zipf(word, language) >= _AMBIGUOUS or (language == "en" and word.endswith("s"))
        return is_common and not self._grammar.has(word, "trades")

    def _is_ordinary(self, word: str) -> bool:
        return bool(word_classes(word)) or self._stem(word) in self._in_lower_case

    def _is_name(self, heading: str) -> bool:
        first = re.split(r" [|–—-] |: ", self._page.title)[0]
        names, heading = [fold(name) for name in (*self._page.names[:10], first)], fold(heading)
        return any(name == heading or (name.count(" ") > 2 and name in heading) for name in names)

    def _unplaced(self, line: str) -> list[str]:
        return tokens_of(self._placed.sub("|", lowered(line)))

    def _stem(self, word: str) -> str:
        return stem(fold(word), self._grammar.language)

    def _find_places(self) -> list[str]:
        """The places that the page names, the likeliest to be the business's own first."""
        page, grammar = self._page, self._grammar
        declared = [place.partition(",")[0] for place in page.places[:30] if re.fullmatch(r"\w[\w ,.'’-]{2,40}", place)]
        votes: dict[str, float] = defaultdict(float, dict.fromkeys(declared, 2) | dict.fromkeys(declared[:1], 6))
        located = re.compile(rf"(\b(?i:{grammar.forms['in']})|\b\d{{5}}) $")
        prominent = [*self._top, page.description]
        for weight, line in [
            *((3, line) for line in prominent),
            (1, self._text[:20_000]),
            (1, " | ".join(page.furniture)),
        ]:
            for run in _NAMES.finditer(line[:20_000]):
                parts = re.sub(r"(?<=[a-z]) [A-Z]{2}$", "", run[0]).split()
                is_located = bool(located.search(line[max(0, run.start() - 7) : run.start()]))
                spans = list(find_places(["in", *map(lowered, parts)], grammar.language))
                names = [" ".join(parts[span.start - 1 : span.stop - 1]) for span in spans if span.start]
                if not names and weight > 1:
                    # A suburb or a small town, which the gazetteer lacks or would take for a word.
                    is_listed = any(find_places(["in", lowered(parts[-1])], grammar.language))
                    names = [" ".join(parts)] if is_located else parts[-1:] * is_listed
                for name in names:
                    is_word = self._stem(name) in self._in_lower_case or grammar.roles(lowered(name)) - {"adjectives"}
                    # A town's name may also be the owner's, so one after "in" or a postcode counts for more.
                    votes[name] += (
                        0 if is_word and weight == 1 else weight / (1 if is_located else 2 + 2 * bool(is_word))
                    )
        ranked = sorted(votes, key=lambda name: -votes[name])[:12]
        return [name for at, name in enumerate(ranked) if votes[name] >= (3 if at and name not in declared else 1.5)]


def _theme(heading: str) -> str:
    theme = re.sub(r"^\W+", "", heading)[:80].rstrip(" :.!")
    return theme.capitalize() if theme.isupper() else theme


def _in_turns(lists: Iterable[list[Idea]]) -> list[Idea]:
    return [idea for ideas in zip_longest(*lists) for idea in ideas if idea]
