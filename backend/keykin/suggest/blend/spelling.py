"""Mending what is not a word of the language: a slip of one letter, or words run together."""

from collections.abc import Callable, Iterator
from string import ascii_lowercase

from keykin.text.words import has_digit, word_classes, zipf

# On the Zipf scale. Anything commoner is a word or a name, however like another it looks.
REAL_WORD = 2.6
MIN_LETTERS, MAX_LETTERS, MIN_PIECE_LETTERS = 4, 30, 4


def is_real(word: str, language: str) -> bool:
    return zipf(word, language) >= REAL_WORD or zipf(word) >= REAL_WORD or bool(word_classes(word))


def mend(word: str, language: str, is_in_ads: Callable[[str], bool]) -> str:
    """What was probably meant, or the word itself. `is_in_ads` tells the words of the ads that the viewer may see."""
    if not MIN_LETTERS <= len(word) <= MAX_LETTERS or has_digit(word) or is_in_ads(word) or is_real(word, language):
        return word
    # A brand is often one letter from a word, so the dictionary alone mends only the likeliest slips.
    guesses = [guess for guess in _likely_slips(word) if zipf(guess, language) >= 3 or is_in_ads(guess)]
    if not guesses and len(word) > MIN_LETTERS:
        guesses = [guess for guess in _other_slips(word) if zipf(guess, language) and is_in_ads(guess)]
    if guesses:
        return max(guesses, key=lambda guess: (is_in_ads(guess), zipf(guess, language)))
    for cut in range(MIN_PIECE_LETTERS, len(word) - MIN_PIECE_LETTERS + 1):
        if is_in_ads(word[:cut]) and is_in_ads(word[cut:]):
            return f"{word[:cut]} {word[cut:]}"
    return word


def _likely_slips(word: str) -> Iterator[str]:
    """A letter doubled, a double letter left single, or two letters swapped."""
    for at in range(1, len(word)):
        yield word[: at + 1] + word[at:]
        if word[at] == word[at - 1]:
            yield word[:at] + word[at + 1 :]
        elif at > 1:
            yield word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :]


def _other_slips(word: str) -> Iterator[str]:
    """People seldom mistype the first letter."""
    for at in range(1, len(word) + 1):
        yield word[:at] + word[at + 1 :]
        for letter in ascii_lowercase:
            yield word[:at] + letter + word[at:]
            yield word[:at] + letter + word[at + 1 :]
