"""`keykin extension`."""

from pathlib import Path

import click

from keykin.core.commands import example, say
from keykin.ops.extension.packaging import Release, privacy_statement, write_extension, write_zip


@click.command(
    epilog=example(
        "keykin extension my-extension --backend https://keykin.example.com --site https://ads.example.com",
        "keykin extension keykin.zip --backend https://keykin.example.com --firefox --version 1.0",
    )
)
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("more_sites", nargs=-1, metavar="")
@click.option("--backend", default="", metavar="URL", help="Where `keykin serve` answers.")
@click.option("--site", "sites", multiple=True, metavar="ORIGIN...", help="The sites of the campaign editors.")
@click.option("--token", help="Sign the extension in. Whoever gets the folder gets the token.")
@click.option("--firefox", is_flag=True, help="Write it for Firefox instead of Chrome, Edge and their like.")
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Add an editor profile of your own.",
)
@click.option("--version", metavar="1.2.3", help="Yours. A store needs a higher one for each upload.")
@click.option("--firefox-id", metavar="ID", help="Yours, such as keykin@example.com. Implies --firefox.")
@click.option("--contact", metavar="TEXT", help="Whom a zip's privacy statement tells users to write to.")
def extension(
    folder: Path,
    more_sites: tuple[str, ...],
    backend: str,
    sites: tuple[str, ...],
    token: str | None,
    firefox: bool,
    profiles: tuple[Path, ...],
    version: str | None,
    firefox_id: str | None,
    contact: str | None,
) -> None:
    """Write a browser extension into FOLDER, ready to load. A name that ends in .zip gives an archive for a store.

    Users can set whatever is left out here on the extension's settings page.
    """
    if more_sites and not sites:
        raise click.UsageError(f"Unexpected argument {more_sites[0]!r}. Sites follow --site.")
    release, firefox = Release(version, firefox_id), firefox or firefox_id is not None
    if folder.suffix.lower() == ".zip":
        if token is not None:
            raise click.UsageError("Anyone can unpack a zip from a store, so it cannot hold --token.")
        write_zip(folder, backend, sites + more_sites, firefox, profiles, release)
        say(f"Wrote {folder}. Upload it to {'addons.mozilla.org' if firefox else 'the Chrome Web Store'}.")
        statement = folder.with_name(f"{folder.stem}-privacy.md")
        text = privacy_statement(folder, contact)
        if statement.exists() and statement.read_bytes() != text.encode():
            say(f"Kept {statement}, which you may have edited. Delete it to get a statement for this archive.")
        else:
            statement.write_bytes(text.encode())
            say(f"Wrote {statement}. Check it, and give it to the store as your privacy policy.")
        return
    write_extension(folder, backend, sites + more_sites, token, firefox, profiles, release)
    if token and not token.strip().startswith("kk_"):
        say("That does not look like a token from `keykin token create`, so the backend will probably refuse it.")
    steps = (
        "about:debugging, choose This Firefox, then Load Temporary Add-on, and pick its manifest.json"
        if firefox
        else "chrome://extensions, turn on Developer mode, choose Load unpacked, and pick the folder"
    )
    say(f"Wrote {folder}. To load it, open {steps}.")
