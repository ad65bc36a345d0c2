"""`keykin rewrite`."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click
import msgspec

from keykin.ads.upload_files import BULK_LAYOUTS, Platform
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
    from keykin.rewrite.rare import Batch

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
@click.option("--rare", is_flag=True, help="Rewrite every live keyword that gets no impressions.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help=f"With --rare, the upload file.  [default: {DEFAULT_OUTPUT}]",
)
@click.option(
    "--platform",
    type=click.Choice(list(BULK_LAYOUTS)),
    help="With --rare, Google Ads Editor's file or Microsoft's.  [default: the account's own]",
)
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True)
@as_option
@json_option
def rewrite(
    keywords: tuple[str, ...],
    batch: BinaryIO | None,
    rare: bool,
    output: Path | None,
    platform: Platform | None,
    method: str,
    advertiser: str,
    as_json: bool,
) -> None:
    """Rewrite rare KEYWORDS, such as part numbers, into ones that people search for."""
    if [bool(keywords), bool(batch), rare].count(True) != 1:
        raise click.UsageError("Give keywords, or --batch FILE, or --rare.")
    if (output or platform) and not rare:
        raise click.UsageError(f"{'--output' if output else '--platform'} goes with --rare.")
    if output and not output.parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent} for --output.")
    from keykin.rewrite.rare import Batch
    from keykin.rewrite.rewriter import Rewriter

    backend = open_backend()
    rewriter, run = backend.part(Rewriter), Batch()

    def answer_line(number: int, request: Request | str) -> Rewrites:
        try:
            if isinstance(request, Request):
                return run.attempt(partial(rewriter.rewrite, request.keyword, advertiser, method))
        except KeykinError as error:
            request = str(error)
        say(f"Line {number}: {request}")
        return Rewrites([], f"Line {number} is not a valid request: {request}")

    if batch:
        from keykin.ads.readers.files import read_requests

        print_json(answer_line(number, request) for number, request in read_requests(batch, Request))
    elif rare:
        _rewrite_rare(backend, run, advertiser, method, output or DEFAULT_OUTPUT, platform, as_json)
    else:
        _print([(keyword, rewriter.rewrite(keyword, advertiser, method)) for keyword in keywords], as_json)
    if run.failures:
        message = f"Failed: {run.failures:,} of {run.attempts:,} keywords. {run.last_failure} Run it again for those."
        if run.failures == run.attempts:
            raise UnavailableError(message)
        say(message)


def _rewrite_rare(
    backend: "Backend",
    run: "Batch",
    advertiser: str,
    method: str,
    output: Path,
    platform: Platform | None,
    as_json: bool,
) -> None:
    from keykin.ads.store.account import Account
    from keykin.ads.upload_files import write_changes
    from keykin.rewrite.rare import export_rewrites, find_rare, rewrite_all
    from keykin.rewrite.rewriter import NO_DOCUMENTS, Rewriter

    account = Account(backend.store, advertiser)
    rare = find_rare(backend, account)
    if not account.measured_ads:
        say("There is no performance data for keywords, so rarity among ads and queries is used.")
    elif rare.unmeasured:
        say(f"Judged by rarity among ads and queries, as their ads have no performance data: {rare.unmeasured:,}.")
    if rare.unmeasured and current_suggester(backend) is None:
        say("Run `keykin build` for queries and other advertisers' ads to count.")
    say(f"Rare keywords: {len(rare.ads):,}.")
    with progress_steps() as steps:
        answers = rewrite_all(backend, account, list(rare.ads), method, steps("Rewriting"), run)
    _print(answers.items(), as_json)
    # A run that could try nothing leaves an earlier file alone.
    if answers and not (backend.part(Rewriter).can_search(advertiser) or account.has_impressions):
        raise KeykinError(NO_DOCUMENTS)
    if answers and run.failures == len(answers):
        return
    platform = platform or account.upload_platform
    with output.open("wb") as file:
        changes = export_rewrites(backend, account, rare, answers, platform)
        write_changes(file, changes, platform)
    proposed = sum(bool(answer.rewrites) for answer in answers.values())
    say(f"Proposed for review in the console: {proposed:,}. New keywords, paused, in {output}: {len(changes):,}.")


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
