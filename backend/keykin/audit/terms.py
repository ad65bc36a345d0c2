"""What the search terms say: which earn a place as keywords, and which words and terms to exclude."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import count
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from keykin.ads.results import proven_waste, shrunk_rates
from keykin.ads.store.account import Account, Results, SearchTerms
from keykin.ads.upload_files import Change
from keykin.core.records import Match
from keykin.core.store.bulk import batches
from keykin.suggest.suggester import is_blocked
from keykin.text.keywords import Keyword, Negatives

# A term that converts at less than this share of the account's rate has not earned a bid of its own.
_LEAST_RATE = 0.5
# Where nothing converts, a term needs this many clicks, at the account's click-through rate or better.
_LEAST_CLICKS = 3
# One term adds at most this to the case against a word, so that its other words are not blamed with it.
_MOST_EXPECTED_OF_A_TERM = 3
_COSTLIEST = 20
_EXAMPLES = 3

Terms = NDArray[np.intp]


class Addition(msgspec.Struct, gc=False):
    """A search term that earns a place as a keyword. `ad` is empty if the report has no ad groups."""

    keyword: str
    ad: str
    results: Results
    evidence: str
    changes: list[Change]


class Exclusion(msgspec.Struct):
    """A negative to add, with the results of all the search terms that it would have blocked."""

    keyword: str
    match: Match
    ads: list[str]
    results: Results
    expected_conversions: float
    search_terms: int
    examples: list[str]
    evidence: str
    changes: list[Change]


class CostlyTerm(msgspec.Struct):
    """A fact, not advice: most such terms have had too few clicks to tell."""

    keyword: str
    ads: list[str]
    results: Results
    expected_conversions: float
    evidence: str


class _Suspect(NamedTuple):
    negative: Keyword
    terms: Terms


def terms_to_add(account: Account, block_list: Set[str]) -> Iterator[Addition]:
    """The best first, each in the ad group where it did best."""
    terms = account.search_terms
    if terms.conversions.any():
        # A conversion can be credited in a period that its click lies before.
        successes, trials = terms.conversions, np.maximum(terms.clicks, terms.conversions) * terms.tracked
        earning, least = successes > 0, _LEAST_RATE
    else:
        successes, trials = terms.clicks, np.maximum(terms.impressions, terms.clicks)
        earning, least = successes >= _LEAST_CLICKS, 1.0
    rates = shrunk_rates(successes, trials)
    earning &= (rates * trials.sum() >= least * successes.sum() * 0.999) & ~terms.added & ~terms.excluded
    chosen = np.flatnonzero(earning)
    for term in chosen[np.lexsort((-successes[chosen], -(rates * successes)[chosen]))].tolist():
        text = terms.texts[term]
        if not account.is_new(text) or (block_list and is_blocked(text, block_list)):
            continue
        if (ad := next((ad for ad in terms.ads(term) if account.would_take(ad, text)), None)) is not None:
            results, changes = terms.results(term), [account.change("add_keyword", ad, text, "exact")] if ad else []
            yield Addition(text, ad, results, f"{described(results, terms.currency)}.", changes)


def negatives_to_add(account: Account) -> Iterator[Exclusion]:
    """Words and pairs as phrase negatives, then the single terms that they leave, as exact ones."""
    terms = account.search_terms
    keywords = {text for ad in account.ads.values() for text in ad.keywords if ad.statuses.get(text) != "removed"}
    singles = [
        _Suspect(Keyword(terms.texts[term], True, "exact"), np.array([term]))
        for term in sorted(np.flatnonzero(terms.wasteful), key=lambda term: -terms.expected[term])
    ]
    converting = [terms.texts[term] for term in np.flatnonzero(terms.conversions > 0)]
    covered = np.zeros(len(terms.texts), bool)
    for negative, found in _harmless([*_wasteful_phrases(terms), *singles], [*keywords, *converting]):
        expected = float(terms.expected[found].sum())
        # Where "free" is proposed, "free online" adds nothing.
        if terms.expected[found[~covered[found]]].sum() < expected / 2:
            continue
        found = found[np.lexsort((-terms.clicks[found], -terms.cost[found]))]
        if not (ads := list(dict.fromkeys(ad for term in found for ad in _still_reached(account, term)))):
            continue
        covered[found] = True
        results, examples = terms.results(found), [terms.texts[term] for term in found[:_EXAMPLES]]
        where = f" in {len(found):,} search terms, such as “{examples[0]}”" if negative.match == "phrase" else ""
        evidence = f"{described(results, terms.currency)}{where}. {expected:,.0f} conversions were expected."
        ads = [ad for ad in ads if ad]
        changes = {
            account.change("add_negative", ad, negative.text, negative.match, campaign_wide=True): 1 for ad in ads
        }
        figures = results, round(expected, 1), len(found), examples
        yield Exclusion(negative.text, negative.match, ads, *figures, evidence, list(changes))


def costliest_terms(account: Account) -> Iterator[CostlyTerm]:
    """Those without a conversion, whether or not that proves anything."""
    terms = account.search_terms
    found = np.flatnonzero(terms.tracked & (terms.conversions <= 0) & (terms.cost > 0))
    for term in found[np.argsort(-terms.cost[found], kind="stable")[:_COSTLIEST]].tolist():
        results, expected = terms.results(term), round(float(terms.expected[term]), 1)
        verdict = "Proven waste" if terms.wasteful[term] else "Chance can explain that"
        state = "" if any(True for _ in _still_reached(account, term)) else " It is already excluded or paused."
        evidence = f"{described(results, terms.currency)}. {verdict}: {expected:g} were expected.{state}"
        yield CostlyTerm(terms.texts[term], [ad for ad in terms.ads(term) if ad], results, expected, evidence)


def described(results: Results, currency: str) -> str:
    """As in "40 impressions, 5 clicks, cost 12.50 EUR, 1 conversion"."""

    def counted(number: float, noun: str) -> str:
        return f"{number:,.10g} {noun}{'s' * (number != 1)}"

    parts = [counted(results.impressions, "impression"), counted(results.clicks, "click")]
    if results.cost is not None:
        parts.append(f"cost {results.cost:,.2f} {currency}".rstrip())
    if results.conversions is not None:
        parts.append(counted(results.conversions, "conversion"))
    return ", ".join(parts)


def _still_reached(account: Account, term: int) -> Iterator[str]:
    """The ads that would pay for this term again."""
    terms = account.search_terms
    for ad in [] if terms.excluded[term] else terms.ads(term):
        if account.is_live(ad) and not any(account.blocking(ad, terms.texts[term])):
            yield ad


def _wasteful_phrases(terms: SearchTerms) -> list[_Suspect]:
    """The words and pairs that are proven waste, the strongest case first."""
    tried = np.flatnonzero((terms.expected > 0) | (terms.conversions > 0))
    words, pairs, uses = _phrases_in([terms.texts[term] for term in tried])
    expected = uses @ np.minimum(terms.expected[tried], _MOST_EXPECTED_OF_A_TERM)
    proven = np.flatnonzero(proven_waste(expected, uses @ terms.conversions[tried], float(terms.conversions.sum())))
    suspects = []
    # Of a word and a pair that block the same terms, the pair risks less.
    for phrase in sorted(proven, key=lambda phrase: (-expected[phrase], -phrase)):
        parts = [phrase] if phrase < len(words) else divmod(pairs[phrase - len(words)], len(words))
        negative = Keyword(" ".join(words[part] for part in parts), True, "phrase")
        suspects.append(_Suspect(negative, tried[uses.indices[uses.indptr[phrase] : uses.indptr[phrase + 1]]]))
    return suspects


def _phrases_in(texts: Sequence[str]) -> tuple[list[str], NDArray[np.int64], sparse.csr_array]:
    """The words, the pairs (first * words + second), and for each word and then each pair, the texts that hold it."""
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    # No search term holds a control character, so one can mark where each ends.
    numbers["\0"] = 0
    parts = [np.zeros(0, np.int32)]
    for batch in batches(texts, 20_000):
        running = " \0 ".join([*batch, ""]).replace("-", " ").split()
        parts.append(np.fromiter(map(numbers.__getitem__, running), np.int32, len(running)))
    words = np.concatenate(parts)
    is_word, holders = words > 0, np.cumsum(words == 0, dtype=np.int32)
    starts = np.flatnonzero(is_word[:-1] & is_word[1:])
    pairs, pair_numbers = np.unique(
        words[starts].astype(np.int64) * len(numbers) + words[starts + 1], return_inverse=True
    )
    rows = np.concatenate([words[is_word], pair_numbers + len(numbers)], dtype=np.int32)
    columns = np.concatenate([holders[is_word], holders[starts]])
    uses = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (len(numbers) + len(pairs), len(texts)))
    return list(numbers), pairs, uses


def _harmless(suspects: list[_Suspect], protected: Sequence[str]) -> list[_Suspect]:
    """Those that block none of these keywords and converting terms."""
    whole = set(protected)
    kept = {suspect.negative: suspect for suspect in suspects if suspect.negative.text not in whole}
    negatives = Negatives(kept)
    for text in protected:
        while negatives and (negative := negatives.blocking(text)):
            del kept[negative]
            negatives = Negatives(kept)
    return list(kept.values())
