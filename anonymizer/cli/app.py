"""The entry point: runs a command, and turns every failure into one line and exit status 2."""

import gc
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from anonymizer.cli.commands import LazyGroup
from anonymizer.cli.messages import say
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.version import __version__

app = typer.Typer(
    name="anonymizer",
    cls=LazyGroup,
    help="De-identify text, offline. Detection is statistical, so review a sample before you release anything.",
    epilog="Example: cat note.txt | anonymizer run",
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    if version:
        print(f"anonymizer {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        context.get_help()  # With rich, this prints it.
        raise typer.Exit(2)


def _describe(error: Exception) -> str:
    if isinstance(error, AnonymizerError):
        return str(error)
    # Typer bundles its own Click and exports few of its error classes.
    if hasattr(error, "format_message"):
        return f"{' '.join(error.format_message().split()).rstrip('.')}; see --help"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}; check the paths, their permissions and the free space"
    # Any other message could quote the input.
    return f"internal error ({type(error).__name__}); please report the command that caused it"


def invoke(arguments: list[str]) -> int:
    """Run a command line and give its exit status."""
    try:
        status = typer.main.get_command(app).main(arguments, "anonymizer", standalone_mode=False)
        sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as error:
        # Typer turns a closed pipe into exit status 1, which here means "found something".
        if not isinstance(error, BrokenPipeError) and not isinstance(error.__context__, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno() if sys.__stdout__ else 1)
        return 0 if arguments[:1] != ["check"] else 2
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:
        say(f"error: {_describe(error)}")
        return 2
    if status == 130:
        say("error: interrupted")
        return 2
    return int(status or 0)


def main() -> NoReturn:
    # Work is spread over processes, so threads inside numerical libraries would only compete with it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # Findings are many, short-lived and free of cycles, so frequent collection only costs time.
    gc.set_threshold(20_000)
    # A polite request to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    sys.exit(invoke(sys.argv[1:]))
