"""`keykin doctor`."""

import click

from keykin.cli.common import example, json_option, open_backend, print_json, print_table
from keykin.errors import KeykinError


@click.command(epilog=example("keykin doctor"))
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up and say what to fix. Fails if anything is marked `fix`."""
    from keykin.services.checkup import check_up

    findings = dict(check_up(open_backend()))
    if as_json:
        print_json([{part: finding._asdict() for part, finding in findings.items()}])
    else:
        print_table(["Part", "State", "Finding"], ((part, *finding) for part, finding in findings.items()))
    if broken := [part for part, finding in findings.items() if finding.state == "fix"]:
        raise KeykinError(f"To fix: {', '.join(broken)}.")
