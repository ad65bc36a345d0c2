import ssl
import subprocess

import pytest

from keykin.core.cache import Cache
from keykin.outside import client, landing_page
from keykin.outside.landing_page import PageError, clean_url, fetch_page, read_page
from support.pages import PLUMBER
from support.product import free_port
from support.search_service import Reply, html_reply, search_service, web_site

PAGE = html_reply(PLUMBER)


def fetch(url, allowed=("127.0.0.1",)):
    return fetch_page(url, allowed, Cache(None))


def problem(*arguments):
    with pytest.raises(PageError) as caught:
        fetch(*arguments)
    return caught.value.problem


def redirect(location, **headers):
    return Reply(b"", 302, {"Location": location, **headers})


def test_no_click_id_credential_or_cookie_is_sent():
    with web_site({"/ad": redirect("/page?id=7&fbclid=x", **{"Set-Cookie": "a=b"}), "/page": PAGE}) as site:
        page = fetch(site.url.replace("//", "//user:secret@") + "/ad?utm_source=g&size=2&GCLID=1&kw={keyword}#top")
    assert page.url == f"{site.url}/page?id=7"
    assert [(got.path, got.query) for got in site.received] == [
        ("/robots.txt", {}),
        ("/ad", {"size": "2"}),
        ("/page", {"id": "7"}),
    ]
    for got in site.received:
        assert set(got.headers) == {"Host", "Accept", "Accept-Encoding", "User-Agent"}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1"])
def test_loopback_is_not_fetched_however_it_is_written(host):
    with web_site({"/": PAGE}) as site:
        assert problem(site.url.replace("127.0.0.1", host), []) == "not_public"
    assert not site.received


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_redirect_is_checked_too(path):
    with web_site({"/": PAGE}) as inner, web_site({path: redirect(inner.url)}) as site:
        assert problem(f"http://localhost:{site.server_port}", ["localhost"]) == "not_public"
    assert site.received[0].headers["Host"] == f"localhost:{site.server_port}"
    assert not inner.received


def test_a_certificate_is_checked_against_the_name_not_the_address(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    command += f" -addext subjectAltName=DNS:localhost -keyout {key} -out {certificate}"
    subprocess.run(command.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with search_service(Reply(b"", 404), paths={"/": PAGE}, tls=tls) as site:
        url = f"https://localhost:{site.server_port}"
        assert problem(url, ["localhost"]) == "unreachable"
        monkeypatch.setattr(client, "_certificates", lambda: ssl.create_default_context(cafile=certificate))
        assert "Halvorne" in fetch(url, ["localhost"]).title
        assert problem(url.replace("localhost", "127.0.0.1")) == "unreachable"


def test_a_proxy_is_not_used(monkeypatch):
    with web_site({"/": PAGE}) as site, web_site({}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert "Halvorne" in fetch(site.url).title
    assert not proxy.received


@pytest.mark.parametrize(
    "text",
    ["file:///a", "ftp://a.example", "mailto:a@b.example", "https://", "a b", "tbc", "http://=1+1", "http://a:99999"],
)
def test_what_is_no_web_address(text):
    with pytest.raises(PageError, match="not an http or https address"):
        clean_url(text)


def test_an_address_may_leave_out_its_scheme():
    assert clean_url("shop.example/taps?a=1&utm_term=x") == "https://shop.example/taps?a=1"


def test_robots_txt_is_obeyed_on_the_site_that_a_redirect_leads_to():
    rules = Reply(b"\xef\xbb\xbfUser-agent: Keykin\nDisallow: /private\n\nUser-agent: *\nDisallow: /")
    with (
        web_site({"/robots.txt": rules, "/": PAGE, "/private": PAGE}) as site,
        web_site({"/": redirect(f"{site.url}/private")}) as first,
    ):
        assert fetch(site.url).title
        assert problem(first.url) == "robots"
    assert "/private" not in [got.path for got in site.received]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ({}, "missing"),
        ({"/": Reply(b"", 403)}, "refused"),
        ({"/": Reply(b"", 500)}, "failing"),
        ({"/": PAGE, "/robots.txt": Reply(b"", 500)}, "failing"),
        ({"/": redirect("/")}, "redirects"),
        ({"/": redirect("ftp://127.0.0.1/")}, "address"),
        ({"/": Reply(b"%PDF-1.7", headers={"Content-Type": "application/pdf"})}, "not_html"),
        ({"/": html_reply("")}, "empty"),
        ({"/": html_reply("<title>Shop</title><div id=root></div><script>draw()</script>")}, "empty"),
        ({"/": html_reply(f"<p {' '.join(f'a{number}' for number in range(501))}>{PLUMBER}")}, "intricate"),
        ({"/": html_reply("<p>a" * 100_001)}, "intricate"),
        ({"/": html_reply("<p>a" * (2 << 20))}, "large"),
    ],
)
def test_each_failure_has_its_reason(paths, expected):
    with web_site(paths) as site:
        assert problem(site.url) == expected


def test_a_site_that_is_slow_or_down(monkeypatch):
    monkeypatch.setattr(landing_page, "PAGE_SECONDS", 0.2)
    with web_site({"/": html_reply(PLUMBER, delay=0.5)}) as site:
        assert problem(site.url) == "slow"
    assert problem(f"http://127.0.0.1:{free_port()}") == "unreachable"


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("cp1252", "; charset=iso-8859-1", ""),
        ("cp1252", "", "<meta charset=windows-1252>"),
        ("utf-16", "", ""),
        ("utf-8", "", ""),
    ],
)
def test_a_page_is_read_in_its_encoding(encoding, header, meta):
    html = f"{meta}<title>Dedetização</title><p>Fazemos a dedetização e a limpeza de prédios em toda a região."
    with web_site({"/": Reply(html.encode(encoding), headers={"Content-Type": f"text/html{header}"})}) as site:
        assert fetch(site.url).title == "Dedetização"


def test_menus_notices_reviews_and_buttons_are_left_out():
    text = repr(read_page("https://a.example", PLUMBER).documents())
    assert "Burst Pipe Repair" in text
    assert "VX-9921B" in text
    for word in "Cookie", "Apprentice", "Gutter", "Sofa", "Web design", "window":
        assert word not in text


def test_a_wrapper_is_no_menu_whatever_it_is_called():
    parts = "<h2>Roof Repair</h2><h2>Gutter Cleaning</h2><button><h2>Loft Insulation</h2></button><p>All of it by us."
    page = read_page("https://a.example", f'<div class="has-fixed-nav">{parts}</div><footer>{parts}</footer>')
    assert [section.heading for section in page.sections[1:]] == ["Roof Repair", "Gutter Cleaning", "Loft Insulation"]


def test_microdata_is_read_and_broken_json_ld_is_not():
    page = read_page(
        "https://a.example",
        '<script type="application/ld+json">{"@type": </script><div itemscope itemtype="https://schema.org/Product">'
        '<b itemprop="name">Oak Table</b><meta itemprop="sku" content="OT-1"></div>',
    )
    assert [(offer.title, offer.codes) for offer in page.offers] == [("Oak Table", "OT-1")]


def test_a_page_without_a_body_tag_is_read():
    main = f"<main><h1>Oak tables</h1><p>{'We make oak tables to order in our own workshop. ' * 5}</p></main>"
    bare, full = (read_page("https://a.example", f"<title>Oak</title>{one}") for one in (main, f"<body>{main}</body>"))
    assert bare == full
    assert "Oak tables" in [section.heading for section in bare.sections]
