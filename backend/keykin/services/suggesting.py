"""Suggestions for an ad as someone typed it."""

from typing import Annotated

import msgspec

from keykin.errors import UnavailableError
from keykin.keywords import parse_usable, positives
from keykin.records import DEFAULT_LIMIT, MAX_LIMIT, KeywordList, Language, LongText, Title
from keykin.services.backend import Backend
from keykin.suggest.strings import MISSING
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Answer, Request, Rules


class Draft(msgspec.Struct, kw_only=True, gc=False):
    """An ad being edited. Keywords may still carry their match marks, and a leading `-` makes one a negative."""

    keywords: KeywordList = []
    title: Title | None = None
    description: LongText | None = None
    accepted: KeywordList = []
    dismissed: KeywordList = []
    negatives: KeywordList = []
    rules: Rules = Rules()
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_LIMIT)] | None = None
    language: Language = "en"

    def request(self) -> Request:
        parsed = parse_usable(self.keywords)
        return Request(
            keywords=list(dict.fromkeys([keyword.text for keyword in parsed if not keyword.negative])),
            title=self.title or "",
            description=self.description or "",
            accepted=self.accepted and positives(self.accepted),
            dismissed=self.dismissed and positives(self.dismissed),
            negatives=[keyword for keyword in parsed if keyword.negative] + parse_usable(self.negatives),
            rules=self.rules,
            limit=self.limit or DEFAULT_LIMIT,
            language=self.language,
        )


def built_suggester(backend: Backend) -> Suggester:
    if suggester := backend.suggester():
        return suggester
    raise UnavailableError("There is no model yet. Run `keykin import ads FILE`, then `keykin build`.")


def suggest(backend: Backend, request: Request, advertiser: str, method: str | None = None) -> Answer:
    """What this advertiser would be shown, outside any publishing session and without being logged."""
    suggester = built_suggester(backend)
    return suggester.suggest(method or suggester.default_method, request, advertiser, backend.blocked())


def is_newcomer(backend: Backend, advertiser: str) -> bool:
    """Whether the model has no ad or query of theirs."""
    return built_suggester(backend).privacy.viewer(advertiser).advertiser == MISSING
