"""Says what a command is waiting for, where it would seem to hang."""

import contextlib
import select
import sys
from collections.abc import Sequence
from pathlib import Path

from anonymizer.cli.messages import say

_SECONDS = 3


def hint_at_waiting(inputs: Sequence[Path]) -> None:
    """Call it just before the inputs are read. No input stands for standard input."""
    if inputs and inputs[0] != Path("-"):
        return
    if sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        say(f"note: reading from the terminal; end the text with {end}, or stop and name a file")
        return
    # Windows cannot watch a pipe, and a stream in memory has no descriptor.
    with contextlib.suppress(OSError, ValueError):
        if not select.select([sys.stdin], [], [], _SECONDS)[0]:
            say("note: waiting for standard input; if nothing feeds it, stop and name a file")
