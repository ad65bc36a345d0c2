"""Keywords from a language model behind an OpenAI-compatible address. Its answer is untrusted text."""

import re
from collections.abc import Sequence

import httpx
import msgspec

from keykin.core.cache import Cache
from keykin.core.settings import Settings
from keykin.outside.client import ExchangeError, Service

_INSTRUCTION = (
    "You suggest keywords for a search ad: what a customer would type into a search engine to find what the ad sells. "
    "Answer with 20 new keywords in the ad's language, one a line, each of two to five words, and nothing else."
)
# Small models keep to the form only when they have seen it.
_EXAMPLE = (
    "Title: Piano Tuning in Leeds\nKeywords: piano tuner, piano tuning leeds",
    "piano tuner near me\npiano repair leeds\nupright piano tuning\npiano tuning cost\nsticking piano key repair",
)
_MOST_TOKENS = 200
_MOST_CHARACTERS = 20_000
_MOST_WORDS = 6
_RATE = 5

_LIST_MARK = re.compile(r"^\s*(?:\d{1,3}[.)]\s|[-*•]\s)?[\s\"'“*`\[]*")
_PHRASE = re.compile(r"[^\W_][\w '’&+#/-]*")
_HINTS = {
    **dict.fromkeys([401, 403], "Check KEYKIN_LLM_KEY."),
    **dict.fromkeys([400, 404], "Check KEYKIN_LLM_MODEL, and KEYKIN_LLM_URL, which usually ends in /v1."),
}


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Reply(msgspec.Struct):
    choices: list[_Choice]


class LanguageModel:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings = settings
        self._service = Service("the language model", "KEYKIN_LLM_URL", _HINTS, cache, _RATE, settings.llm_timeout)

    def of(self, ad: str) -> list[str]:
        """For an ad as `describe` puts it."""
        try:
            return self._ask(ad, max_tokens=_MOST_TOKENS, temperature=0.3)
        except ExchangeError as error:
            if error.status != 400:
                raise
        # Hosted reasoning models refuse both options.
        return self._ask(ad)

    def _ask(self, ad: str, **options: float) -> list[str]:
        settings = self._settings
        turns = zip(["system", "user", "assistant", "user"], [_INSTRUCTION, *_EXAMPLE, ad], strict=True)
        messages = [{"role": role, "content": content} for role, content in turns]
        request = httpx.Request(
            "POST",
            (settings.llm_url or "").rstrip("/").removesuffix("/chat/completions") + "/chat/completions",
            json={"model": settings.llm_model, "messages": messages, **options},
            headers={"Authorization": f"Bearer {settings.llm_key}"} if settings.llm_key else {},
        )
        return self._service.ask(request, _keywords)


def describe(title: str, description: str, keywords: Sequence[str]) -> str:
    """All that the model is told about an ad."""
    parts = {"Title": title, "Description": description, "Keywords": ", ".join(keywords)}
    return "\n".join(f"{name}: {' '.join(text.split())}" for name, text in parts.items() if text)


def _keywords(reply: httpx.Response) -> list[str]:
    """The lines or list items that are bare phrases. Sentences, headings, links and markup are dropped."""
    found = []
    for choice in msgspec.json.decode(reply.content, type=_Reply).choices[:1]:
        text = (choice.message.content or "").rpartition("</think>")[2][:_MOST_CHARACTERS]
        lines = [] if "<think>" in text else text.split("\n")
        if choice.finish_reason == "length":
            lines[-1:] = [last.rpartition(",")[0] for last in lines[-1:]]
        for line in lines:
            items = [_LIST_MARK.sub("", item).rstrip(" \r\"'”*`]") for item in line.strip(" ,\r").split(",")]
            if "```" not in line and all(map(_is_phrase, items)):
                found += items
    return found


def _is_phrase(text: str) -> bool:
    return bool(_PHRASE.fullmatch(text)) and len(text.split()) <= _MOST_WORDS
