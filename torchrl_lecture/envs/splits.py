"""Tiny problems on which the objectives of value learning have different minimisers."""

from .finite import FiniteMDP, Outcome


class ASplit(FiniteMDP):
    """A goes to B or C with equal chance; B ends with reward 1 and C with 0.

    The values are (½, 1, 0), but the squared TD error is least at (½, ¾, ¼).
    """

    def __init__(self) -> None:
        a, b, c = range(3)
        outcomes = [
            Outcome(a, 0, 0.5, b, reward=0.0),
            Outcome(a, 0, 0.5, c, reward=0.0),
            Outcome(b, 0, 1.0, b, reward=1.0, terminated=True),
            Outcome(c, 0, 1.0, c, reward=0.0, terminated=True),
        ]
        super().__init__(outcomes, start=[1, 0, 0], policy=[1.0])


class APresplit(FiniteMDP):
    """The split has happened already: A1 goes to B and A2 to C, but A1 and A2 share a weight.

    TD gives (½, 1, 0). Here even the Bellman error itself is least at (½, ¾, ¼).
    """

    def __init__(self) -> None:
        a1, a2, b, c = range(4)
        outcomes = [
            Outcome(a1, 0, 1.0, b, reward=0.0),
            Outcome(a2, 0, 1.0, c, reward=0.0),
            Outcome(b, 0, 1.0, b, reward=1.0, terminated=True),
            Outcome(c, 0, 1.0, c, reward=0.0, terminated=True),
        ]
        own = [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
        super().__init__(outcomes, start=[0.5, 0.5, 0, 0], policy=[1.0], features={"own": own})
