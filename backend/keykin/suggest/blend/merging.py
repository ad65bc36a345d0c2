"""Working search queries into the list. No ad shows how good they are, so a fixed rule places them."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from math import log1p

from keykin.suggest.blend.index import Index
from keykin.suggest.blend.reading import Reading
from keykin.suggest.blend.searches import Searches
from keykin.suggest.blend.sight import Sight
from keykin.suggest.blend.words import words_of
from keykin.suggest.model import MISSING
from keykin.suggest.privacy import Viewer
from keykin.suggest.reasons import CONTAINS, searched
from keykin.suggest.types import Request, Suggestion

# The best suggestions say what the ad is about.
CONTEXT_ROWS = 30
MAX_ANCHORS, MAX_READ = 8, 120
# While there are other suggestions, at least this many stand between two queries.
SPACING = 2
# How well a query's further word fits, where the context does not have it: no ad has it, or only other trades' do.
NEW_WORD, FOREIGN_WORD = 0.5, 0.1


def with_searches(
    rows: Iterator[Suggestion],
    index: Index,
    searches: Searches,
    reading: Reading,
    sight: Sight,
    viewer: Viewer,
    request: Request,
) -> Iterator[Suggestion]:
    context, language = list(islice(rows, CONTEXT_ROWS)), request.language
    best = (context[0].score if context else 0) or 1.0
    fits = {key: (row.score / best) ** 0.5 for row in reversed(context) for key in words_of(row.keyword).keys}
    fits |= dict.fromkeys(reading.tokens["key"].tolist(), 1.0)

    def fit(text: str) -> float:
        word = index.word(text)
        is_foreign = bool(context) and word.id != MISSING and sight.words[word.id]
        return 1.0 if word.is_function_word else fits.get(word.key, FOREIGN_WORD if is_foreign else NEW_WORD)

    anchors = [seed.text for seed in reading.seeds[-MAX_ANCHORS:]] or [row.keyword for row in context[:2]]
    found: dict[int, tuple[float, int, str, str]] = {}
    for anchor in anchors:
        for text, count in searches.containing(anchor, viewer, MAX_READ // len(anchors)):
            words = words_of(text)
            worth = min(map(fit, words.texts)) * log1p(count) / (1 + 0.1 * len(words.texts))
            found[words.gist] = max(found.get(words.gist, (0, 0, "", "")), (worth, count, text, anchor))
    listed = {words_of(row.keyword).gist for row in context}.union(reading.taken.tolist())
    ranked = sorted((entry for gist, entry in found.items() if gist not in listed), reverse=True)
    # The most searched query, if it fits perfectly, is worth as much as the third suggestion.
    scale = (context[:3][-1].score if context else 0.5) / log1p(max((entry[1] for entry in ranked), default=1))
    queries = (
        Suggestion(
            text, round(worth * scale, 4), CONTAINS[language].format(anchor, searched(count, language)), searches=count
        )
        for worth, count, text, anchor in ranked
    )
    shown = set()
    for row in _merged(chain(context, rows), queries):
        gist = words_of(row.keyword).gist
        if gist not in shown:
            shown.add(gist)
            row.searches = row.searches or searches.count(row.keyword, viewer)
            yield row


def _merged(rows: Iterable[Suggestion], queries: Iterator[Suggestion]) -> Iterator[Suggestion]:
    query, since, score = next(queries, None), 0, 1.0
    for row in rows:
        if query and since >= SPACING and query.score >= row.score:
            query.score = min(query.score, score)
            yield query
            query, since = next(queries, None), 0
        since, score = since + 1, row.score
        yield row
    for rest in chain([query], queries) if query else ():
        rest.score = min(rest.score, score)
        yield rest
