"""`keykin token` and `keykin block`."""

from typing import get_args

import click

from keykin.access import grants
from keykin.access.store import has_ads, list_tokens, read_blocked, revoke_token
from keykin.core.commands import NAME, example, json_option, open_backend, print_json, print_table, say, timestamp
from keykin.core.records import Role


@click.group(epilog=example("keykin token create --role advertiser --advertiser acme"))
def token() -> None:
    """Create, list and revoke tokens."""


@token.command(epilog=example("keykin token create --role advertiser --advertiser acme"))
@click.option("--role", type=click.Choice(get_args(Role)), required=True)
@click.option("--advertiser", type=NAME, help="Whose token it is. Staff see suggestions as this advertiser would.")
@click.option("--days", type=click.FloatRange(0, 36_500, min_open=True), help="Let it expire after so many days.")
def create(role: Role, advertiser: str | None, days: float | None) -> None:
    """Print a new token. Only its hash is stored, so it cannot be shown again."""
    store = open_backend().store
    click.echo(grants.create_token(store, role, advertiser, days and days * 86_400))
    if role == "advertiser" and advertiser and not has_ads(store, advertiser):
        say(f'"{advertiser}" has no ads yet, so they will see only keywords that named advertisers share.')


@token.command("list", epilog=example("keykin token list"))
@json_option
def list_(as_json: bool) -> None:
    """Show each token's number, role and state."""
    names = ["number", "role", "advertiser", "created", "state"]
    rows = [
        (
            found.key,
            found.role,
            found.advertiser,
            timestamp(found.created),
            "valid" if found.is_valid else "revoked" if found.revoked else "expired",
        )
        for found in list_tokens(open_backend().store)
    ]
    if as_json:
        print_json([[dict(zip(names, row, strict=True)) for row in rows]])
    else:
        print_table([name.title() for name in names], rows)


@token.command(epilog=example("keykin token revoke 3"))
@click.argument("which")
def revoke(which: str) -> None:
    """Stop a token within a second. WHICH is its number in `keykin token list`, or the token itself."""
    store = open_backend().store
    key = grants.token_number(store, which)
    revoke_token(store, key)
    say(f"Revoked token {key}.")


@click.group(epilog=example("keykin block add casino 'payday loan'"))
def block() -> None:
    """Keep phrases out of every suggestion and rewrite. The list is empty at first."""


@block.command(epilog=example("keykin block add casino 'payday loan'"))
@click.argument("phrases", nargs=-1, required=True)
def add(phrases: tuple[str, ...]) -> None:
    """Never suggest a keyword that contains one of PHRASES as whole words. Commas separate phrases too."""
    say(f"Blocked {grants.block_phrases(open_backend().store, list(phrases))}.")


@block.command(epilog=example("keykin block remove casino"))
@click.argument("phrases", nargs=-1, required=True)
def remove(phrases: tuple[str, ...]) -> None:
    """Allow PHRASES again."""
    say(f"Unblocked {grants.unblock_phrases(open_backend().store, list(phrases))}.")


@block.command("list", epilog=example("keykin block list"))
def list_blocked() -> None:
    """Print the blocked phrases, one a line."""
    for phrase in sorted(read_blocked(open_backend().store)):
        click.echo(phrase)
