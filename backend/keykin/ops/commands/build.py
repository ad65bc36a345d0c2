"""`keykin build`."""

from typing import TYPE_CHECKING, get_args

import click

from keykin.core.commands import (
    example,
    json_option,
    open_backend,
    print_json,
    progress_steps,
    say,
)
from keykin.core.records import METHODS
from keykin.suggest.graph.options import GraphOptions, Similarity, Weighting

if TYPE_CHECKING:
    from keykin.suggest.model import Learning


@click.command("build", epilog=example("keykin build", "keykin build --only synonyms --weighting llr"))
@click.option("--only", type=click.Choice(["synonyms"]), help="Build just the synonymy graph.")
@click.option("--weighting", type=click.Choice(get_args(Weighting)), default="mi", show_default=True)
@click.option("--similarity", type=click.Choice(get_args(Similarity)), default="cosine", show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Same ads and seed, same model.")
@click.option("--scheduler", metavar="ADDRESS", help="Work out the graph on this Dask scheduler's workers.")
@json_option
def build_command(
    only: str | None,
    weighting: Weighting,
    similarity: Similarity,
    seed: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Build a model from everything imported and published. Running servers switch to it by themselves."""
    from keykin.sessions.learning import build
    from keykin.suggest.build import build_options

    if similarity == "jensen-shannon" and weighting != "mi":
        raise click.UsageError("Jensen-Shannon compares plain counts, so it takes no --weighting.")
    backend = open_backend()
    options = build_options(backend, GraphOptions(weighting, similarity, scheduler), seed)
    with progress_steps() as steps:
        info = build(backend, options, [only] if only else METHODS, steps)
    if as_json:
        print_json([info])
    else:
        click.echo(
            f"Built model {info.version}. Keykin learned from {info.ads:,} ad groups with {info.keywords:,} different "
            f"keywords, and from {info.queries:,} searches.\n"
            f"{info.shared_keywords:,} keywords are used widely enough to be suggested to any advertiser.\n"
            f"The synonymy graph uses {info.mined_ads:,} groups: not copies, nor those of over 75 keywords."
        )
        if info.learning:
            click.echo(_about_use(info.learning, info.min_advertisers))
    if not info.ads:
        say("There are no ads yet, so ideas come from each ad's own words. Add some with `keykin import ads FILE`.")
    elif not info.shared_keywords:
        say(
            f"Nothing can be shared: no keyword is used by {info.min_advertisers} named advertisers "
            "(KEYKIN_MIN_ADVERTISERS). Each advertiser gets suggestions from their own ads only."
        )


def _about_use(found: "Learning", min_advertisers: int) -> str:
    from keykin.suggest.blend.taste import MIN_SESSIONS

    use = f"{found.sessions:,} session{'s' * (found.sessions != 1)} of "
    use += f"{found.advertisers:,} advertiser{'s' * (found.advertisers != 1)}"
    if found.outcome == "too little use":
        least = f" of {min_advertisers} advertisers (KEYKIN_MIN_ADVERTISERS)" * (min_advertisers > 1)
        so_far = f"the log has {use}" if found.sessions else "the log has none"
        return f"Nothing was learned from use yet. That takes choices in {MIN_SESSIONS} sessions{least}; {so_far}."
    if found.outcome == "no better":
        return f"Learned from the choices in {use}, but did not keep the result: it was no better on withheld sessions."
    return (
        f"Learned from the choices in {use}, and kept the result: on withheld sessions it foretold "
        f"{found.foretold:.0%} of choices, against {found.foretold_without:.0%} without it."
    )
