"""The entry point. A command's module is imported only when it runs, which keeps `keykin --help` instant."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from keykin.core.errors import KeykinError

# Each command's `module:name` in this package, and its line in the help.
COMMANDS = {
    "demo": ("ops.commands.serve:demo", "Try Keykin on made-up ads, in a demo campaign editor."),
    "import": ("ads.commands:import_", "Read ads, performance data, queries or documents from files."),
    "build": ("ops.commands.build:build_command", "Build a model from everything imported and published."),
    "suggest": ("suggest.commands.suggest:suggest", "Suggest keywords for an ad."),
    "rewrite": ("rewrite.commands:rewrite", "Rewrite rare keywords into common ones."),
    "audit": ("audit.commands:audit_command", "List what to add, exclude or fix in an account."),
    "evaluate": ("experiments.commands:evaluate", "Measure each method on your own ads."),
    "serve": ("ops.commands.serve:serve", "Serve the workspace, the console and the API."),
    "extension": ("ops.extension.commands:extension", "Write a browser extension that is ready to load."),
    "token": ("access.commands:token", "Create, list and revoke tokens."),
    "block": ("access.commands:block", "Keep phrases out of every suggestion."),
    "experiment": ("sessions.commands:experiment", "Split publishing sessions between methods."),
    "report": ("experiments.commands:report", "Compare the methods on real use."),
    "export": ("ops.commands.export:export", "Write ads or events as JSON Lines."),
    "backup": ("ops.commands.upkeep:backup", "Copy the database and the model into one file."),
    "restore": ("ops.commands.upkeep:restore", "Put a backup back."),
    "archive": ("ops.commands.upkeep:archive", "Move old sessions from the log into a file."),
    "erase": ("ops.commands.upkeep:erase", "Remove everything about one advertiser."),
    "doctor": ("ops.commands.upkeep:doctor", "Check the set-up and say what to fix."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name][0].partition(":")
        command: click.Command = getattr(import_module(f"keykin.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        from keykin.core.settings import place_caches

        try:
            place_caches()
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (KeykinError, OSError) as error:
            from keykin.core.commands import printable

            raise click.ClickException(printable(str(error).expandtabs())) from error


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  keykin import ads ads.jsonl\n  keykin build\n  keykin suggest 'running shoes'",
)
@click.version_option(package_name="keykin")
def keykin() -> None:
    """Keyword suggestions mined from past ads."""


def main() -> None:
    # Everything that Keykin writes may hold advertisers' keywords.
    os.umask(0o077)
    # Keykin's dense matrices are tiny, so BLAS threads would only spin. The server's workers inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading libraries and ads makes many objects and few cycles; the default would scan them over and over.
    gc.set_threshold(200_000)
    # Likewise on the way out, where the passes over a loaded Numba would only delay the exit.
    atexit.register(gc.freeze)
    for argument in sys.argv[1:]:
        if argument != argument.encode(errors="replace").decode():
            sys.exit(f"Error: The argument {argument!a} is not valid UTF-8.")
    keykin(prog_name="keykin")
