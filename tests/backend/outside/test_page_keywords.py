"""The pages are model-written, and their businesses made up."""

import json

import pytest

from keykin.outside.landing_page import read_page
from keykin.outside.page_keywords import page_keywords
from support.pages import PLUMBER


def ideas(html):
    return dict(page_keywords(read_page("https://a.example", html)))


def test_a_tradesmans_page_gives_each_service_alone_and_with_its_place():
    found = ideas(PLUMBER)
    assert list(found)[:2] == ["plumber", "plumber leeds"]
    services = {
        "burst pipe repair": "Burst Pipe Repair",
        "boiler installation": "Boiler Installation & Servicing",
        "boiler servicing": "Boiler Installation & Servicing",
        "blocked drains": "Blocked Drains",
        "leak detection": "Professional Leak Detection",
        "electric shower installation": "Showers",
    }
    assert set(services) <= set(list(found)[:12])
    for service, theme in services.items():
        assert found[service] == found[f"{service} leeds"] == theme
    assert {"radiator replacement", "frozen pipes", "plumber near me"} <= set(found)
    assert len(found) >= 20
    unwanted = {"halvorne", "trusted", "friendly", "professional", "our", "call", "vans", "sofa", "gutter", "cookie"}
    assert not unwanted & set(" ".join(found).split())


@pytest.mark.parametrize(
    ("page", "first", "later"),
    [
        (
            "Zelmora | Encanador em Campinas / Nossos serviços / Conserto de torneiras e chuveiros / "
            "Fazemos a instalação de aquecedores com garantia. / Por que escolher a gente / Carro novo",
            "encanador, encanador campinas, conserto de torneiras, conserto de chuveiros",
            "instalação de aquecedores",
        ),
        (
            "Fontanería Zelmora en Zaragoza / Nuestros servicios / Instalación y reparación de calderas / "
            "También hacemos la limpieza de tuberías. / Opiniones / Muy buena gente",
            "fontanero, fontanero zaragoza, instalación de calderas",
            "limpieza de tuberías",
        ),
        (
            "Zelmora, votre plombier à Rennes / Nos prestations / Réparation rapide de fuites d’eau / "
            "Nous assurons aussi l’entretien de chaudières. / Pourquoi nous choisir / Camion propre",
            "plombier, plombier rennes, réparation de fuites d'eau",
            "entretien de chaudières",
        ),
        (
            "Zelmora - Idraulico a Verona / I nostri servizi / Riparazione caldaie / "
            "Facciamo anche la sostituzione di rubinetti. / Chi siamo / Una famiglia",
            "idraulico, idraulico verona, riparazione caldaie",
            "sostituzione di rubinetti",
        ),
        (
            "Malerbetrieb Zelmora in Kassel / Unsere Leistungen / Fachgerechter Fassadenanstrich / "
            "Wir übernehmen auch die Schimmelentfernung. / Über uns / Drei Brüder",
            "maler, maler kassel, fassadenanstrich",
            "schimmelentfernung",
        ),
        (
            "Zelmora | Hovenier in Zwolle / Onze diensten / Vakkundige tuinaanleg / "
            "Wij zorgen ook voor het onderhoud van vijvers. / Over ons / Drie broers",
            "hovenier, hovenier zwolle, tuinaanleg",
            "vijvers onderhoud",
        ),
    ],
)
def test_other_languages(page, first, later):
    parts = page.split(" / ")
    found = list(
        ideas("<html lang=en><title>{}</title><h2>{}</h2><h3>{}</h3><p>{}<h2>{}</h2><h3>{}</h3>".format(*parts))
    )
    assert ", ".join(found).startswith(f"{first}, ")
    assert later in found
    assert not [keyword for keyword in found if "zelmora" in keyword or parts[-1].lower() in keyword]


def test_a_product_page_gives_the_product_and_its_kind():
    product = {
        "@type": "Product",
        "name": "Velmorix Cast Iron Skillet, Black",
        "sku": "V1",
        "category": "Home > Frying Pans",
    }
    found = ideas(
        f'<title>Velmorix Cast Iron Skillet | Quorvex</title><script type="application/ld+json">{json.dumps(product)}'
        "</script><h1>Velmorix Cast Iron Skillet</h1><p>This cast iron skillet is made in Sheffield."
        "<h2>Description</h2><h2>Shipping &amp; Returns</h2><h2>You may also like</h2><h3>Garden Hose</h3>"
    )
    assert {"velmorix cast iron skillet", "cast iron skillet", "frying pans"} <= set(list(found)[:4])
    assert not {"quorvex", "black", "hose", "shipping", "sheffield", "near"} & set(" ".join(found).split())


def test_a_page_in_another_language_gives_nothing():
    assert not ideas(
        "<title>Kynttiläpaja</title><h2>Tervetuloa kauppaamme</h2><p>" + "Valmistamme kynttilöitä käsin. " * 3
    )
