"""Measure each method on the ads in the store. The model in use is left alone."""

from markupsafe import Markup

from keykin.experiment.views.charts import Bar, interval_bars
from keykin.experiment.views.page import standalone_page
from keykin.progress import Steps, quietly
from keykin.services.backend import Backend
from keykin.services.building import build_options
from keykin.store.ads import read_ads
from keykin.store.queries import read_queries
from keykin.suggest import evaluation
from keykin.suggest.evaluation import Evaluation

# Each measure's field, heading and number format.
MEASURES = [
    ("hits", f"Hits in the first {evaluation.TOP}", "{:.2f}"),
    ("non_obvious_hits", "Non-obvious hits", "{:.2f}"),
    ("answered", "Answered", "{:.0%}"),
]
_TITLE = "Each method on your own ads"
_PAGE = Markup(
    '<article class="kk-report"><h1>{}</h1><p class="kk-note">{}</p><h2>{}</h2><div class="kk-cards">{}</div></article>'
)
_CARD = Markup('<section class="kk-card"><h3>{}</h3><p class="kk-note">Over the tested ads</p>{}</section>')


def evaluate(backend: Backend, max_cases: int, seed: int = 0, steps: Steps = quietly) -> Evaluation:
    reading = steps("Reading ads")
    ads, queries = list(read_ads(backend.store)), read_queries(backend.store)
    reading(1)
    return evaluation.evaluate(ads, queries, build_options(backend, seed=seed), max_cases, backend.blocked(), steps)


def verdict(found: Evaluation) -> str:
    lead = found.lead
    if lead.low <= 0:
        return "These ads do not tell the best two methods apart."
    return f"{found.leader} leads the next method by {lead.value:.2f} hits an ad ({lead.low:.2f} to {lead.high:.2f})."


def how_measured(found: Evaluation) -> str:
    whose = f"of {found.advertisers:,} withheld advertisers" if found.withheld == "advertisers" else "withheld singly"
    return (
        f"Means over {found.cases:,} ads {whose}, with 95% intervals. Each method got an ad's text and up to "
        f"{evaluation.MAX_TYPED} of its keywords; a hit is another of its keywords."
    )


def chart_page(found: Evaluation) -> str:
    """One self-contained HTML page."""
    cards = Markup()
    for field, heading, form in MEASURES:
        estimates = {method: getattr(scores, field) for method, scores in found.methods.items()}
        bars = [Bar(method, of.value, of.low, of.high, series=method) for method, of in estimates.items()]
        cards += _CARD.format(heading, interval_bars(bars, heading, form.format))
    return standalone_page(_TITLE, _PAGE.format(_TITLE, how_measured(found), verdict(found), cards))
