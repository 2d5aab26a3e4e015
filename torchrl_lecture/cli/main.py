"""Choosing the command, and turning errors into one line and an exit code."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import LectureError, UsageError
from . import evaluate, export, listing, report, reproduce, train

COMMANDS = {
    "train": train,
    "evaluate": evaluate,
    "export": export,
    "report": report,
    "reproduce": reproduce,
    "list": listing,
}


def main(argv: Sequence[str] | None = None) -> int:
    summaries = "\n".join(f"  {name:11}{module.SUMMARY}" for name, module in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="torchrl-lecture",
        description=f"Reinforcement learning with function approximation.\n\n{summaries}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("command", choices=COMMANDS)
    words = list(sys.argv[1:] if argv is None else argv)
    command = COMMANDS[parser.parse_args(words[:1] or ["--help"]).command]
    try:
        return int(command.run(words[1:]))
    except LectureError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt as stop:
        print(str(stop) or "Stopped before training began.", file=sys.stderr)
        return 128 + int(getattr(stop, "signal_number", signal.SIGINT))


def console_script(argv: Sequence[str] | None = None) -> None:
    # Imports make millions of objects that live to the end. Scanning them over and over, and once
    # more at exit, would take a fifth of a short job's time.
    gc.set_threshold(200_000, 20, 100)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    code = main(argv)
    gc.freeze()
    sys.exit(code)
