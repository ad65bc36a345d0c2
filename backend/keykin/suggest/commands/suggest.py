"""`keykin suggest`."""

import sys
from typing import TYPE_CHECKING, BinaryIO, get_args

import click
import msgspec

from keykin.ads.upload_files import BULK_LAYOUTS, Platform, bulk_rows, write_csv
from keykin.core.commands import (
    as_option,
    example,
    json_option,
    open_backend,
    print_json,
    print_table,
    progress_steps,
    say,
)
from keykin.core.records import DEFAULT_ADVERTISER, DEFAULT_LIMIT, DEFAULT_METHOD, MAX_LIMIT, METHODS, Match

if TYPE_CHECKING:
    from keykin.core.backend import Backend
    from keykin.suggest.types import Answer, MarketFigures, OwnFigures, Request, Sort, Suggestion

# `types.Sort`, which is too slow to import for `--help`.
SORTS = ("volume", "bid", "competition", "impressions", "clicks", "cost", "conversions", "searches", "theme")
_SOURCES = {
    "planner": "your file",
    "public_planner": "public file",
    "search_terms": "search terms",
    "keywords": "keywords",
}


@click.command(
    epilog=example(
        "keykin suggest 'running shoes' trainers --title 'Trail shoes on sale'",
        "keykin suggest --url https://example.com/plumbing",
        "keykin suggest --batch requests.jsonl --method synonyms --limit 100",
        "keykin suggest --every-ad google --as acme --limit 10 > ideas.csv",
    )
)
@click.argument("keywords", nargs=-1)
@click.option("--title", help="The ad's title.")
@click.option("--description", help="The ad's description.")
@click.option("--url", help="The ad's landing page, which is fetched and read for ideas.")
@click.option("--method", type=click.Choice(METHODS), help=f"[default: {DEFAULT_METHOD}]")
@as_option
@click.option("--limit", type=click.IntRange(1, MAX_LIMIT), default=DEFAULT_LIMIT, show_default=True)
@click.option("--sort", type=click.Choice(SORTS), help="Put the --limit best ideas in this order, and rank them so.")
@click.option("--batch", type=click.File("rb"), help="Answer each line of this JSON Lines file, in order.")
@click.option(
    "--every-ad",
    "platform",
    type=click.Choice(list(BULK_LAYOUTS)),
    help="Go through the advertiser's ads, and write a Google Ads Editor or Microsoft bulk file of paused keywords.",
)
@click.option(
    "--match",
    type=click.Choice(get_args(Match)),
    default="phrase",
    show_default=True,
    help="The match type of the keywords in that file.",
)
@json_option
def suggest(
    keywords: tuple[str, ...],
    title: str | None,
    description: str | None,
    url: str | None,
    method: str | None,
    advertiser: str,
    limit: int,
    sort: "Sort | None",
    batch: BinaryIO | None,
    platform: Platform | None,
    match: str,
    as_json: bool,
) -> None:
    """Suggest keywords for an ad that has KEYWORDS."""
    from keykin.suggest import suggester
    from keykin.suggest.types import Answer

    if bool(batch) + bool(platform) + bool(keywords or title or description or url) != 1:
        raise click.UsageError("Give one of these: keywords, a --title or a --url; a --batch file; or --every-ad.")
    if platform:
        if as_json or sort:
            raise click.UsageError("--every-ad writes an upload file, so it cannot be given with --json or --sort.")
        _write_ideas(advertiser, platform, match, method, limit)
        return
    backend = open_backend()
    if advertiser != DEFAULT_ADVERTISER and suggester.is_newcomer(backend, advertiser):
        say(f'The model has no ads of "{advertiser}", so this is what a newcomer sees.')

    in_use = method or suggester.built_suggester(backend).default_method

    def answer(draft: suggester.Draft, prefix: str = "") -> Answer:
        draft.limit, draft.sort = draft.limit or limit, draft.sort or sort
        request = draft.request()
        problems = _wait_for_outside_ideas(backend, request, advertiser, in_use, prefix)
        return msgspec.structs.replace(suggester.suggest(backend, request, advertiser, in_use), problems=problems)

    def answer_line(number: int, line: suggester.Draft | str) -> Answer:
        if not isinstance(line, str):
            if not (line.keywords or line.title or line.description or line.url):
                say(f'Line {number}: it has no "keywords", "title", "description" or "url".')
            return answer(line, f"Line {number}: ")
        say(f"Line {number}: {line}")
        return Answer([], f"Line {number} is not a valid request: {line}.")

    if batch:
        from keykin.ads.readers.files import read_requests

        print_json(answer_line(number, line) for number, line in read_requests(batch, suggester.Draft))
        return
    found = answer(suggester.Draft(keywords=list(keywords), title=title, description=description, url=url))
    if as_json:
        print_json([found])
    else:
        _show(found)
    if found.problems and not found.suggestions:
        sys.exit(1)
    if found.reason and advertiser == DEFAULT_ADVERTISER and suggester.is_newcomer(backend, advertiser):
        say("Only shared keywords were searched. To use an advertiser's own too, add --as NAME.")


def _wait_for_outside_ideas(
    backend: "Backend", request: "Request", advertiser: str, method: str, prefix: str
) -> list[str]:
    settings = backend.settings
    # Most commands need none of it, and importing it takes a fifth of a second.
    if not (request.url or settings.completions_url or settings.related_url or settings.llm_url):
        return []
    from keykin.suggest.outside_ideas import OutsideIdeas

    with progress_steps() as steps:
        problems = backend.part(OutsideIdeas).wait_for(request, advertiser, method, lambda step: steps(prefix + step))
    for problem in problems:
        say(prefix + problem)
    return problems


def _write_ideas(advertiser: str, platform: Platform, match: str, method: str | None, limit: int) -> None:
    from keykin.suggest.every_ad import ideas_for_every_ad

    with progress_steps() as steps:
        ideas = list(
            ideas_for_every_ad(open_backend(), advertiser, platform, method, limit, steps("Going through ads"))
        )
    write_csv(sys.stdout.buffer, bulk_rows(ideas, platform, match))
    ad_groups = {ad_group for ad_group, _ in ideas}
    say(f"Wrote {len(ideas):,} paused keywords for {len(ad_groups):,} ad groups.")
    if without_campaign := sum(not ad_group.campaign for ad_group in ad_groups):
        say(f"{without_campaign:,} of them came with no campaign. Fill in that column, or pick one when you upload.")


def _show(found: "Answer") -> None:
    for meaning in found.understood:
        say(f'Took "{meaning.keyword}" to mean "{meaning.meaning}".')
    if found.suggestions:
        more = [name for name in ("sense", "theme") if any(getattr(row, name) for row in found.suggestions)]
        rows = (
            (row.rank, row.keyword, f"{row.score:.3f}", row.reason, *(getattr(row, name) for name in more))
            for row in found.suggestions
        )
        print_table(["Rank", "Keyword", "Score", "Why", *map(str.title, more)], rows)
        _show_figures(found.suggestions)
    elif found.reason and not found.problems:
        say(found.reason)


def _show_figures(ideas: list["Suggestion"]) -> None:
    """A table for each kind that any idea has, since one table of everything would not fit a terminal."""
    market = [
        (row, one, [_amounts(one.volume), _amounts(one.low_bid, one.high_bid, money=one), one.competition])
        for row in ideas
        if (one := row.market)
    ]
    results = [
        (row, own, [_amounts(own.impressions), _amounts(own.clicks), _amounts(own.cost, money=own), own.conversions])
        for row in ideas
        if (own := row.own)
    ]
    for title, headers, rows in (
        ("Keyword Planner", ["Volume a month", "Bid", "Competition"], market),
        ("Your results", ["Impressions", "Clicks", "Cost", "Conversions"], results),
    ):
        if rows:
            click.echo()
            cells = ((row.rank, row.keyword, *numbers, _origin(figures)) for row, figures, numbers in rows)
            print_table(["Rank", "Keyword", *headers, "From"], cells, title)


def _amounts(*amounts: float | None, money: "MarketFigures | OwnFigures | None" = None) -> str:
    known = " to ".join(f"{amount:,.{2 if money else 0}f}" for amount in amounts if amount is not None)
    return f"{known} {money.currency}" if known and money and money.currency else known


def _origin(figures: "MarketFigures | OwnFigures") -> str:
    period = f"{figures.first_day} to {figures.last_day}" if figures.first_day else "no period given"
    return f"{_SOURCES[figures.source]}, {period}"
