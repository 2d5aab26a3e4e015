"""`torchrl-lecture evaluate`."""

from collections.abc import Sequence

from .agents import parser_for

SUMMARY = "play fresh episodes with a trained agent"


def run(words: Sequence[str]) -> int:
    parser = parser_for("evaluate", SUMMARY)
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", action="store_const", const=True, help="draw from the policy")
    parser.add_argument("--epsilon", type=float, default=0.0, help="the share of random actions")
    parser.add_argument("--env", help="a built-in environment, in place of the run's own")
    parser.add_argument("--video", metavar="FILE", help="film one episode, as .mp4 or .gif")
    parser.add_argument("--record", metavar="FILE", help="write every step to a .csv log")
    options = {key: v for key, v in vars(parser.parse_args(words)).items() if v is not None}

    from ..api import evaluate

    print(evaluate(**options))
    return 0
