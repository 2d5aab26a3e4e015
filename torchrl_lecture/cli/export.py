"""`torchrl-lecture export`."""

from collections.abc import Sequence

from .agents import parser_for

SUMMARY = "write a policy that runs with torch alone"


def run(words: Sequence[str]) -> int:
    parser = parser_for("export", SUMMARY)
    parser.add_argument("--to", metavar="FILE", help="default: DIR/policy.pt2")
    parser.add_argument("--mask", action="store_true", help="also take the legal actions")
    options = vars(parser.parse_args(words))

    from ..api import export

    print(f"Wrote {export(**options)}; open it with torch.export.load(file).module().")
    return 0
