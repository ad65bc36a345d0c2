"""`keykin suggest`."""

from typing import BinaryIO

import click
import msgspec

from keykin.cli.common import as_option, example, json_option, open_backend, print_json, print_table, say
from keykin.suggest.names import METHODS


@click.command(
    epilog=example(
        "keykin suggest 'running shoes' trainers --title 'Trail shoes on sale'",
        "keykin suggest --batch requests.jsonl --method synonyms --limit 100",
    )
)
@click.argument("keywords", nargs=-1)
@click.option("--title", help="The ad's title.")
@click.option("--description", help="The ad's description.")
@click.option("--method", type=click.Choice(METHODS), help="[default: blend]")
@as_option
@click.option("--limit", type=click.IntRange(1, 500), default=20, show_default=True)
@click.option("--batch", type=click.File("rb"), help="Answer each line of this JSON Lines file, in order.")
@json_option
def suggest(
    keywords: tuple[str, ...],
    title: str | None,
    description: str | None,
    method: str | None,
    advertiser: str,
    limit: int,
    batch: BinaryIO | None,
    as_json: bool,
) -> None:
    """Suggest keywords for an ad that has KEYWORDS."""
    from keykin.services import suggesting
    from keykin.suggest.types import Answer

    if bool(batch) == bool(keywords or title or description):
        raise click.UsageError("Give keywords or a --title, or else a --batch file.")
    backend = open_backend()

    def answer(draft: suggesting.Draft) -> Answer:
        draft.limit = draft.limit or limit
        return suggesting.suggest(backend, draft.request(), advertiser, method)

    def answer_line(number: int, line: bytes) -> Answer:
        try:
            return answer(msgspec.json.decode(line, type=suggesting.Draft))
        except (msgspec.DecodeError, UnicodeError) as error:
            say(f"Line {number}: {error}")
            return Answer([], f"Line {number} is not a valid request: {error}.")

    if batch:
        print_json(answer_line(number, line) for number, line in enumerate(batch, 1) if line.strip())
        return
    found = answer(suggesting.Draft(keywords=list(keywords), title=title, description=description))
    if as_json:
        print_json([found])
        return
    for meaning in found.understood:
        say(f'Took "{meaning.keyword}" to mean "{meaning.meaning}".')
    if found.reason:
        say(found.reason)
    else:
        rows = [(row.rank, row.keyword, f"{row.score:.3f}", row.reason, row.sense) for row in found.suggestions]
        shown = 5 if any(row.sense for row in found.suggestions) else 4
        print_table(["Rank", "Keyword", "Score", "Why", "Sense"][:shown], (row[:shown] for row in rows))
