"""The options that pick an agent out of a run folder."""

import argparse


def parser_for(command: str, summary: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"torchrl-lecture {command}", description=summary)
    parser.add_argument("path", metavar="DIR", help="a run folder")
    parser.add_argument("--run", type=int, default=0, help="which of its runs (default: 0)")
    parser.add_argument("--checkpoint", choices=["final", "best"], default="final")
    parser.add_argument(
        "--trust", action="store_true", help="import the code that the folder names"
    )
    return parser
