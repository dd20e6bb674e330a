"""The entry point: runs a command, and turns every failure into one line and exit status 2."""

import gc
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from anonymizer.cli.commands import LazyGroup
from anonymizer.cli.messages import say
from anonymizer.cli.standard_streams import guard_streams
from anonymizer.core.errors import OUT_OF_MEMORY, AnonymizerError, ReaderLeft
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
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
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
        cause = error if isinstance(error, BrokenPipeError) else error.__context__
        if not isinstance(cause, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno() if sys.__stdout__ else 1)
        if isinstance(cause, ReaderLeft):
            say(f"error: {cause.failure}")
        return 2 if arguments[:1] == ["check"] or isinstance(cause, ReaderLeft) else 0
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
    guard_streams(stdout_is_data=sys.argv[1:2] in (["run"], ["detect"], ["restore"], ["check"]))
    status = invoke(sys.argv[1:])
    gc.freeze()  # Spares the last collection, which is a twentieth of a short run.
    sys.exit(status)
