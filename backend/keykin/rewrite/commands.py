"""`keykin rewrite`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click
import msgspec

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
from keykin.core.errors import KeykinError, UnavailableError
from keykin.rewrite.answers import DEFAULT_METHOD, METHODS, Rewrites
from keykin.suggest.suggester import current_suggester

if TYPE_CHECKING:
    from keykin.core.backend import Backend

DEFAULT_OUTPUT = Path("keykin-rewrites.csv")


class Request(msgspec.Struct):
    keyword: str


@click.command(
    epilog=example(
        "keykin rewrite 35fcread20bk casinoroulettegame",
        "keykin rewrite --batch keywords.jsonl --method paper",
        "keykin rewrite --rare --as acme --output rewrites.csv",
    )
)
@click.argument("keywords", nargs=-1)
@click.option("--batch", type=click.File("rb"), help="Answer each line of this JSON Lines file, in order.")
@click.option("--rare", is_flag=True, help="Rewrite every keyword with no impressions in the last 90 days.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help=f"With --rare, the file for Google Ads Editor.  [default: {DEFAULT_OUTPUT}]",
)
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True)
@as_option
@json_option
def rewrite(
    keywords: tuple[str, ...],
    batch: BinaryIO | None,
    rare: bool,
    output: Path | None,
    method: str,
    advertiser: str,
    as_json: bool,
) -> None:
    """Rewrite rare KEYWORDS, such as part numbers, into ones that people search for."""
    if [bool(keywords), bool(batch), rare].count(True) != 1:
        raise click.UsageError("Give keywords, or --batch FILE, or --rare.")
    if output and not rare:
        raise click.UsageError("--output goes with --rare.")
    if output and not output.parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent} for --output.")
    from keykin.rewrite.rewriter import Rewriter

    backend = open_backend()
    rewriter = backend.part(Rewriter)

    def answer_line(number: int, request: Request | str) -> Rewrites:
        try:
            if isinstance(request, Request):
                return rewriter.rewrite(request.keyword, advertiser, method)
        except UnavailableError:
            raise
        except KeykinError as error:
            request = str(error)
        say(f"Line {number}: {request}")
        return Rewrites([], f"Line {number} is not a valid request: {request}")

    if batch:
        from keykin.ads.readers.files import read_requests

        print_json(answer_line(number, request) for number, request in read_requests(batch, Request))
    elif rare:
        _print(_rewrite_rare(backend, advertiser, method, output or DEFAULT_OUTPUT).items(), as_json)
    else:
        _print([(keyword, rewriter.rewrite(keyword, advertiser, method)) for keyword in keywords], as_json)


def _rewrite_rare(backend: "Backend", advertiser: str, method: str, output: Path) -> dict[str, Rewrites]:
    from keykin.ads.upload_files import write_csv
    from keykin.rewrite.rare import editor_rows, find_rare, rewrite_all
    from keykin.rewrite.rewriter import RECENT_DAYS

    rare = find_rare(backend, advertiser)
    if not rare.has_performance:
        say(f"There is no performance data for the last {RECENT_DAYS} days, so rarity among ads and queries is used.")
    elif rare.unmeasured:
        say(f"Judged by rarity among ads and queries, as their ads have no performance data: {rare.unmeasured:,}.")
    if rare.unmeasured and current_suggester(backend) is None:
        say("Run `keykin build` for queries and other advertisers' ads to count.")
    say(f"Rare keywords: {len(rare.ads):,}. Skipped for naming a place: {rare.naming_places:,}.")
    try:
        with progress_steps() as steps:
            answers = rewrite_all(backend, list(rare.ads), advertiser, method, steps("Rewriting"))
    except UnavailableError as error:
        raise UnavailableError(f"{error} Run the same command again to go on from here.") from error
    rows = list(editor_rows(backend, advertiser, rare, answers))
    with output.open("wb") as file:
        write_csv(file, rows)
    proposed = sum(bool(answer.rewrites) for answer in answers.values())
    say(f"Proposed for review in the console: {proposed:,}. New keywords, paused, in {output}: {len(rows) - 1:,}.")
    return answers


def _print(answers: Iterable[tuple[str, Rewrites]], as_json: bool) -> None:
    if as_json:
        print_json({"keyword": keyword, **msgspec.to_builtins(answer)} for keyword, answer in answers)
        return
    rows: list[tuple[str | None, ...]] = []
    for keyword, answer in answers:
        rows += [(keyword, found.keyword, f"{found.score:.2f}", found.snippet) for found in answer.rewrites]
        if answer.reason:
            rows.append((keyword, "(none)", None, answer.reason))
    print_table(["Keyword", "Rewrite", "Score", "Evidence"], rows)
