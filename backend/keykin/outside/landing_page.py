"""Fetch an ad's landing page as a well-behaved stranger, and keep what it says about the business."""

import re
import time
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import unquote

import httpx
import msgspec
from lxml import etree
from protego import Protego
from w3lib.encoding import html_to_unicode

from keykin.core.cache import Cache
from keykin.core.errors import KeykinError
from keykin.core.records import Document, Language
from keykin.outside.client import AGENT, MOST_BYTES, ExchangeError, exchange_with_stranger, wait_for_turn
from keykin.outside.web_search import plain

PAGE_SECONDS = 15
_MOST_REDIRECTS = 5
_RATE = 4
_MOST_ROBOTS_BYTES = 500 << 10
# Beyond these, the rest of a page is not read.
_MOST_ELEMENTS, _MOST_CHARACTERS, _MOST_DOCUMENTS = 20_000, 60_000, 100
_MOST_PARSED, _MOST_ATTRIBUTES, _FEWEST_WORDS = 100_000, 500, 8

_TRACKING = re.compile(
    r"(utm|mtm|pk|hsa|mc|gad)_\w+|(g|d|fb|ms|y|tt|tw)clid|msclkid|gclsrc|[gw]braid|srsltid|igshid|li_fat_id|_ga|_gl|"
    r"_hsenc|_hsmi|mkt_tok|ef_id|s_kwcid|epik|irclickid",
    re.IGNORECASE,
)
# Not `head` itself: where a page has no <body> tag, the parser leaves its content there.
_UNSEEN = {"title", "script", "style", "noscript", "template", "svg", "iframe", "select", "textarea"}
_FURNITURE_TAGS = {"nav", "footer", "aside", "header", "dialog", "button", "label", "blockquote", "form", "address"}
_FURNITURE_NAMES = re.compile(
    r"(?<![a-z])(nav(bar|igation)?|breadcrumbs?|footer|topbar|cookies?|consent|gdpr|modal|popup|newsletter|btn|button|"
    r"cta|sr-only|visually-hidden|material-(icons|symbols)|contentinfo|dialog|reviews?|testimon\w*|depoiment\w*|"
    r"avalia\w+|opinion\w*|resenas|avis|temoignages?|bewertung\w*|kundenstimmen|recension\w+|beoordeling\w*)(?![a-z])"
)
_INLINE = {"a", "abbr", "b", "bdi", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u", "wbr", "br"}
_HEADING_NAMES = re.compile(r"(?<![a-z])(title|heading|name|titul[oa]|titre|titel|titolo)(?![a-z])")
_OFFER_TYPES = {"Product", "ProductGroup", "Service", "Offer", "MenuItem", "Course", "MedicalProcedure"}
_PLACE_TYPES = {"City", "Place", "AdministrativeArea"}

_WORDINGS = {
    "address": ("The page's URL is not an http or https address.", "O URL da página não é um endereço http ou https."),
    "not_public": ("The page is not at a public address.", "A página não está num endereço público."),
    "unreachable": ("The page's site cannot be reached.", "Não foi possível conectar ao site da página."),
    "slow": (f"The page did not load in {PAGE_SECONDS} seconds.", f"A página não carregou em {PAGE_SECONDS} segundos."),
    "large": (f"The page is larger than {MOST_BYTES >> 20} MB.", f"A página tem mais de {MOST_BYTES >> 20} MB."),
    "garbled": ("The site's reply cannot be read.", "Não foi possível ler a resposta do site."),
    "intricate": ("The page has too much markup to be read.", "A página tem marcação demais para ser lida."),
    "missing": ("The page was not found. Check its URL.", "A página não foi encontrada. Verifique o URL."),
    "refused": ("The site refuses to show Keykin the page.", "O site se recusa a mostrar a página ao Keykin."),
    "failing": ("The page's site answers with an error.", "O site da página responde com um erro."),
    "robots": ("The site's robots.txt forbids reading the page.", "O robots.txt do site proíbe a leitura da página."),
    "redirects": ("The page redirects too many times.", "A página redireciona vezes demais."),
    "not_html": ("The URL leads to a file that is not an HTML page.", "O URL leva a um arquivo que não é HTML."),
    "empty": (
        "The page has no text without its scripts, which Keykin does not run.",
        "A página não tem texto sem os seus scripts, que o Keykin não executa.",
    ),
    "no_offer": (
        "No product or service was found on the page. Keykin reads English, Portuguese, Spanish, French, German, "
        "Italian and Dutch.",
        "Nenhum produto ou serviço foi encontrado na página. O Keykin lê português, inglês, espanhol, francês, alemão, "
        "italiano e holandês.",
    ),
}
PAGE_PROBLEMS: dict[str, dict[Language, str]] = {name: {"en": en, "pt": pt} for name, (en, pt) in _WORDINGS.items()}


class PageError(KeykinError):
    """`problem` is one of PAGE_PROBLEMS, for the advertiser. `cause` is for the operator."""

    def __init__(self, problem: str, cause: str = "") -> None:
        super().__init__(PAGE_PROBLEMS[problem]["en"])
        self.problem, self.cause = problem, cause[:1].upper() + cause[1:]


class Section(msgspec.Struct):
    """A heading and what stands under it. `level` is 1 to 6, or 7 for a line that is only styled as a heading."""

    level: int
    heading: str
    paragraphs: list[str] = []
    items: list[str] = []


class Page(msgspec.Struct):
    url: str
    title: str = ""
    description: str = ""
    sections: list[Section] = []
    # What the page declares in schema.org's terms.
    offers: list[Document] = []
    names: list[str] = []
    places: list[str] = []
    # The text of its menus, footer and the like, which may still tell where the business is.
    furniture: list[str] = []

    def documents(self) -> list[Document]:
        """Under a URL of their own, so that none replaces the product feed's document for this page."""
        parts = [Document("", self.title, self.description), *self.offers]
        for section in self.sections:
            if text := " ".join(section.paragraphs + section.items):
                parts.append(Document("", section.heading, text[:500]))
        return [msgspec.structs.replace(part, url=f"{self.url}#page") for part in parts if part.title][:_MOST_DOCUMENTS]


def fetch_page(address: str, allowed: Sequence[str], cache: Cache) -> Page:
    deadline = time.monotonic() + PAGE_SECONDS

    def get(url: httpx.URL) -> httpx.Response:
        wait_for_turn(cache, f"page:{url.netloc.decode()}", _RATE)
        return exchange_with_stranger(url, "text/html, */*;q=0.5", deadline - time.monotonic(), allowed)

    def get_again_if_busy(url: httpx.URL) -> httpx.Response:
        if (reply := get(url)).status_code in (429, 502, 503, 504):
            time.sleep(1)
            return get(url)
        return reply

    rules: dict[httpx.URL, Protego] = {}

    def get_if_permitted(url: httpx.URL) -> httpx.Response:
        if (robots := url.join("/robots.txt")) not in rules:
            _, reply = _follow(robots, get_again_if_busy)
            # As RFC 9309 has it: a missing file permits everything, and a failing one nothing.
            if reply.is_server_error:
                raise PageError("failing", f"Its robots.txt gives HTTP {reply.status_code}.")
            text = reply.content[:_MOST_ROBOTS_BYTES].decode("utf-8-sig", "replace")
            rules[robots] = Protego.parse(text if reply.is_success else "")
        if not rules[robots].can_fetch(str(url), AGENT):
            raise PageError("robots")
        return get_again_if_busy(url)

    try:
        url, reply = _follow(clean_url(address), get_if_permitted)
    except ExchangeError as error:
        raise PageError(error.kind, "" if error.kind in ("slow", "large") else str(error)) from error
    if reply.is_redirect:
        raise PageError("redirects")
    if not reply.is_success:
        problem = "missing" if reply.status_code in (404, 410) else "failing" if reply.is_server_error else "refused"
        raise PageError(problem, f"HTTP {reply.status_code}.")
    kind = reply.headers.get("Content-Type", "text/html")
    if "html" not in kind.lower():
        raise PageError("not_html")
    return read_page(str(url), html_to_unicode(kind, reply.content)[1])


def clean_url(address: str) -> httpx.URL:
    """Without credentials, fragment, click ids and a platform's {placeholders}, so that no click is counted."""
    try:
        url = httpx.URL(address if "://" in address else f"https://{address}")
        is_a_host = re.fullmatch(rb"[\w.:-]+", url.raw_host) and (url.port or 0) in range(65536)
        # With no scheme, only what looks like a site is one: "tbc" and "mailto:a@b.example" are not.
        is_meant = "://" in address or ("." in url.host and not url.userinfo)
        if url.scheme not in ("http", "https") or not (is_a_host and is_meant):
            raise PageError("address")
    except (httpx.InvalidURL, UnicodeError) as error:
        raise PageError("address") from error
    pairs = url.query.decode().split("&")
    kept = [pair for pair in pairs if not (_TRACKING.fullmatch(pair.partition("=")[0]) or "{" in unquote(pair))]
    return url.copy_with(userinfo=b"", fragment=None, query="&".join(kept).encode() or None)


def _follow(url: httpx.URL, get: Callable[[httpx.URL], httpx.Response]) -> tuple[httpx.URL, httpx.Response]:
    reply = get(url)
    for _ in range(_MOST_REDIRECTS):
        if not reply.has_redirect_location:
            break
        # httpx has already refused a Location that is no URL.
        url = clean_url(str(url.join(reply.headers["Location"])))
        reply = get(url)
    return url, reply


def read_page(url: str, html: str) -> Page:
    source = html.encode()
    etree.fromstring(source, etree.HTMLParser(encoding="utf-8", target=_MarkupLimits()))
    root = etree.fromstring(source, etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True))
    if root is None:
        raise PageError("empty")
    metas = {
        (meta.get("name") or meta.get("property") or "").lower(): meta.get("content") for meta in root.iter("meta")
    }
    page = Page(
        url,
        title=plain(root.findtext("head/title") or metas.get("og:title"))[:300],
        description=plain(metas.get("description") or metas.get("og:description"))[:500],
        sections=[Section(6, "")],
        names=[plain(metas.get("og:site_name"))],
        places=[plain(metas.get("geo.placename"))],
    )
    for thing in islice(_things(root), 2000):
        _note_declared(page, thing)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    _Reader(page).read(root, root)
    texts = [text for section in page.sections for text in (section.heading, *section.paragraphs, *section.items)]
    if len(" ".join(texts).split()) < _FEWEST_WORDS and not page.offers:
        raise PageError("empty")
    return page


class _MarkupLimits:
    """A first pass that builds no tree, since a tree's cost grows with the square of an element's attributes."""

    elements = 0

    def start(self, _tag: str, attributes: Sized) -> None:
        self.elements += 1
        if self.elements > _MOST_PARSED or len(attributes) > _MOST_ATTRIBUTES:
            raise PageError("intricate")

    def close(self) -> None:
        pass


class _Reader:
    """Goes through the body in order, and files each block of text under the heading before it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._elements_left, self._characters_left = _MOST_ELEMENTS, _MOST_CHARACTERS
        self._line: list[str] = []

    def read(self, element: Any, block: Any) -> None:
        self._elements_left -= 1
        if _is_furniture(element):
            self._page.furniture.append(" | ".join(islice(element.itertext(), 300))[:3000])
            self._characters_left -= len(self._page.furniture[-1]) // 10
            return
        # A heading is read whole, however it is marked up inside, unless it was left open over a list.
        is_block = element.tag in ("ul", "ol") or (element.tag not in _INLINE and not _level(block))
        if is_block or (_is_a_card_title(element) and not _level(block)):
            self._end_line(block)
            block = element
        self._line.append(element.text or " " * (element.tag not in _INLINE or element.tag == "br"))
        for child in element:
            if self._elements_left < 0 or self._characters_left < 0:
                break
            self.read(child, block)
            # Two spans with nothing between them are set apart by the style sheet.
            self._line.append(child.tail or " ")
        if block is element:
            self._end_line(block)

    def _end_line(self, block: Any) -> None:
        text, self._line = " ".join("".join(self._line)[:10_000].split())[:2000], []
        if not any(map(str.isalpha, text)):
            return
        self._characters_left -= len(text)
        if level := _level(block) or 7 * _is_a_card_title(block):
            self._page.sections.append(Section(level, text[:200]))
        elif block.tag == "li" or (block.getparent() is not None and block.getparent().tag == "li"):
            self._page.sections[-1].items.append(text)
        else:
            self._page.sections[-1].paragraphs.append(text)


def _level(element: Any) -> int:
    return int(element.tag[1]) if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6") else 0


def _is_a_card_title(element: Any) -> bool:
    return element.tag in ("dt", "summary", "figcaption") or bool(
        element.find("*") is None and _HEADING_NAMES.search(element.get("class", "")[:500].lower())
    )


def _is_furniture(element: Any) -> bool:
    """Menus, notices, reviews and buttons. What wraps the page's main part is none, whatever it is called."""
    names = " ".join(element.get(name, "")[:500] for name in ("class", "id", "role", "itemprop")).lower()
    is_named = element.tag in _FURNITURE_TAGS or _FURNITURE_NAMES.search(names) or _is_menu(element)
    if not is_named or element.tag in ("html", "body", "main", "h1"):
        return False
    # Cards have headers and buttons too, and some frameworks put the whole page in a form.
    kept = ("h1", "h2", "h3") if element.tag in ("header", "button", "form") else ("h1", "main")
    has_chapters = "footer" not in f"{element.tag} {names}" and len([*islice(element.iter("h2"), 3)]) == 3
    return not has_chapters and next(element.iter(*kept), None) is None


def _is_menu(element: Any) -> bool:
    """A list of links that leads home or to the contact page."""
    links = [link.get("href", "") for link in element.iterfind("li/a")] if element.tag == "ul" else []
    return len(links) > 2 and any(re.search(r"^(/|#home|index\.\w+)$|[ck]onta[ckt]", link[:200]) for link in links)


def _things(root: Any) -> Iterator[dict[str, Any]]:
    """The page's schema.org objects, from JSON-LD and from microdata."""
    pending: list[Any] = []
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(msgspec.DecodeError, RecursionError):
            pending.append(msgspec.json.decode(script.text or ""))
    scopes: dict[Any, dict[str, Any]] = {}
    for field in islice(root.iterfind(".//*[@itemprop]"), 2000):
        if (scope := next((up for up in field.iterancestors() if up.get("itemtype")), None)) is not None:
            thing = scopes.setdefault(scope, {"@type": scope.get("itemtype").rpartition("/")[2]})
            thing.setdefault(field.get("itemprop"), field.get("content") or " ".join(islice(field.itertext(), 20)))
    pending += scopes.values()
    pending.reverse()
    while pending:
        found = pending.pop()
        if isinstance(found, dict):
            yield found
            pending += [value for name, value in reversed(found.items()) if name not in ("review", "author")]
        elif isinstance(found, list):
            pending += reversed(found[:500])


def _note_declared(page: Page, thing: dict[str, Any]) -> None:
    def texts(*names: str) -> list[str]:
        values = [value if isinstance(value := thing.get(name), list) else [value] for name in names]
        return [plain(text)[:500] for each in values for text in each[:50] if isinstance(text, str)]

    types, names = set(texts("@type")), texts("name")[:1]
    page.places += texts("addressLocality", "areaServed")
    page.offers += [Document("", kind) for kind in texts("serviceType")]
    if types & _OFFER_TYPES:
        about = [
            " ".join(texts(*fields)) for fields in (["description"], ["sku", "mpn", "gtin", "gtin13"], ["category"])
        ]
        page.offers += [Document("", name, *about) for name in names]
    elif types & _PLACE_TYPES:
        page.places += names
    elif types & {"Organization", "WebSite"} or "address" in thing or "telephone" in thing:
        page.names += names
