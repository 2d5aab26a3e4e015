"""Tic-tac-toe against an opponent who plays at random."""

from collections.abc import Iterator

import numpy as np
from gymnasium import spaces

from .finite import FiniteMDP, Outcome
from .spaces import Spaces

EMPTY, OWN, OTHER = range(3)
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
Board = tuple[int, ...]


class TicTacToe(FiniteMDP):
    """Cells are 0 if empty, 1 if the agent's and 2 if the opponent's. A win pays 1, a loss −1."""

    def __init__(self, moves_first: bool = True) -> None:
        empty: Board = (EMPTY,) * 9
        boards = [empty] if moves_first else [board for _, board in _moves(empty, OTHER)]
        openings, outcomes = len(boards), []
        numbers = {board: state for state, board in enumerate(boards)}
        for state, board in enumerate(boards):  # the list grows as boards are found
            for cell, moved in _moves(board, OWN):
                over = _score(moved) is not None
                replies = [moved] if over else [reply for _, reply in _moves(moved, OTHER)]
                for reply in replies:
                    if reply not in numbers:
                        numbers[reply] = len(boards)
                        boards.append(reply)
                    score, chance = _score(reply), 1 / len(replies)
                    outcomes.append(
                        Outcome(state, cell, chance, numbers[reply], score or 0, score is not None)
                    )
        super().__init__(
            outcomes,
            start=(np.arange(len(boards)) < openings) / openings,
            spaces=Spaces.of(spaces.MultiDiscrete([3] * 9), spaces.Discrete(9)),
            observations=boards,
        )


def _moves(board: Board, player: int) -> Iterator[tuple[int, Board]]:
    for cell in range(9) if _score(board) is None else ():
        if board[cell] == EMPTY:
            yield cell, (*board[:cell], player, *board[cell + 1 :])


def _score(board: Board) -> int | None:
    """None while the game goes on."""
    for a, b, c in LINES:
        if board[a] == board[b] == board[c] != EMPTY:
            return 1 if board[a] == OWN else -1
    return None if EMPTY in board else 0
