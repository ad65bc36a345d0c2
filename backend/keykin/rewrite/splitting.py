"""Open up run-together keywords and web addresses: `casinoroulettegame`, `www.seatgeek.com`."""

import re
from collections.abc import Iterator, Sequence
from posixpath import splitext

from keykin.core.records import Document
from keykin.rewrite.english import Role, role_of
from keykin.text.words import WORD, has_digit, singular, stems, word_classes, zipf

_ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?(?P<name>(?:[^\W_][\w-]*\.)*?[^\W_][\w-]*)"
    r"\.(?:com|net|org|co|io|info|biz|shop|store|app|uk|de|fr|br|pt|es|it|ca|au|us)(?:\.[a-z]{2})?(?:(?P<path>/[^?#]*+)\S*)?"
)
_NUMBER_AND_WORDS = re.compile(r"(\d*)([a-z]{5,})(\d*)")
_KNOWN_WORD = 2.5  # On the Zipf scale. Anything commoner is a word or a name, however well it splits.
_EVERYDAY_WORD = 4.0
_LONGEST_WORD = 20


def spelled_out(keyword: str) -> str:
    """The keyword with addresses cut to their names, and run-together words parted wherever they can be."""
    return " ".join(map(_parted, _without_addresses(keyword)))


def spelled_out_with_care(keyword: str, results: Sequence[Document]) -> str:
    """As `spelled_out`, but a name such as `seatgeek` stays whole."""
    return " ".join(
        parted if (parted := _parted(token)) != token and _is_written_apart(token, parted, results) else token
        for token in _without_addresses(keyword)
    )


def _without_addresses(keyword: str) -> Iterator[str]:
    for token in keyword.split():
        if address := _ADDRESS.fullmatch(token):
            path = splitext(address["path"] or "")[0]
            yield from WORD.findall(f"{address['name']} {path}")
        else:
            yield token


def _is_written_apart(token: str, parted: str, results: Sequence[Document]) -> bool:
    pieces = parted.split()
    if len(pieces) > 2:
        return True
    texts = [set(stems(f"{result.title} {result.snippet}")) for result in results]
    whole, apart = sum(singular(token) in text for text in texts), sum(text >= set(stems(parted)) for text in texts)
    if whole or apart:
        return apart >= whole
    return bool(has_digit(token)) or all(zipf(piece) >= _EVERYDAY_WORD for piece in pieces)


def _parted(token: str) -> str:
    match = _NUMBER_AND_WORDS.fullmatch(token)
    if not match or zipf(token) >= _KNOWN_WORD or word_classes(token):
        return token
    before, letters, after = match.groups()
    pieces = [letters] if has_digit(token) and word_classes(letters) else likeliest_words(letters)
    return " ".join(filter(None, [before, *pieces, after])) if pieces else token


def likeliest_words(letters: str) -> list[str]:
    """The likeliest sequence of real words that spells these letters, or nothing."""
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for end in range(1, len(letters) + 1):
        options = [
            (best[start][0] + zipf(word) - 9, [*best[start][1], word])
            for start in range(max(0, end - _LONGEST_WORD), end)
            if start in best and _is_real(word := letters[start:end])
        ]
        if options:
            best[end] = max(options)
    pieces = best.get(len(letters), (0.0, []))[1]
    # Almost any letters can be spelled with very short words.
    return pieces if len(letters) >= 3.5 * len(pieces) else []


def _is_real(word: str) -> bool:
    if len(word) <= 2:
        return (len(word) == 2 and zipf(word) >= 6) or role_of(word) is Role.PRODUCT
    return zipf(word) >= (3 if word_classes(word) or role_of(word) is Role.PRODUCT else 4.2 if len(word) > 3 else 5)
