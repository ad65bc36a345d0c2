"""What a search returns, and the contract that every source of results meets."""

from typing import Protocol

import msgspec

TOP_RESULTS = 20


class Document(msgspec.Struct, frozen=True):
    """A product page or a search result."""

    url: str
    title: str
    snippet: str = ""
    codes: str = ""  # A feed's id, MPN and GTIN: they find the document and are never shown.
    category: str = ""  # The shop's own name for this kind of product.


class Provider(Protocol):
    """A source of search results."""

    def search(self, keyword: str) -> list[Document]:
        """The best TOP_RESULTS documents for the keyword, best first. An outage raises UnavailableError."""

    def relatives(self, keyword: str, results: list[Document]) -> list[Document]:
        """Documents about products of the same family, where they cost nothing to find."""
