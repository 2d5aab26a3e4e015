"""Casting a table's cells strictly. A cell that does not fit is refused by its row and column."""

import hashlib
import unicodedata
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import UsageError
from ..kernels import Array
from .rows import MOST_ACTIONS, Chunk, Source
from .tables import Table

FLAGS = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, 1: 1, 0: 0}


class FileSource(Source):
    def __init__(self, table: Table) -> None:
        super().__init__(str(table.path))
        self.table, self._marks = table, set[str]()
        self._spellings: dict[str, str] = {}

    def __iter__(self) -> Iterator[Chunk]:
        for rows, columns in self.table:
            self._rows, self._columns = self._without_empty_rows(rows, list(map(_trimmed, columns)))
            if len(self._rows):
                yield self._chunk()
        self.empty_rows += len(self.table.skipped)

    def _without_empty_rows(self, rows: Array, columns: list[Any]) -> tuple[Array, list[Any]]:
        if not columns[self.table.roles["reward"][0]].null_count:
            return rows, columns
        filled = np.any([np.asarray(column.is_valid()) for column in columns], axis=0)
        self.empty_rows += int((~filled).sum())
        return rows[filled], [column.filter(filled) for column in columns]

    def _chunk(self) -> Chunk:
        roles, chunk = self.table.roles, {"row": self._rows}
        for role in roles.keys() & {"terminated", "truncated"}:
            chunk[role] = (
                self._coded(
                    roles[role][0], lambda label: FLAGS[_lower(label)], "true, false, 1 or 0"
                )
                > 0
            )
        if "episode" in roles:
            chunk["episode"] = self._coded(roles["episode"][0], _key_of, "an id")
        chunk["action"] = self._coded(
            roles["action"][0], self._code_of_spelling, "an action, spelt alike in every row"
        )
        for role in sorted(roles.keys() & {"obs", "next_obs", "reward", "step", "action_prob"}):
            unneeded = chunk.get("terminated", False) if role == "next_obs" else False
            numbers = [self._numbers(position, unneeded) for position in roles[role]]
            chunk[role] = np.column_stack(numbers) if role.endswith("obs") else numbers[0].ravel()
        if "action_prob" in chunk:
            outside = (chunk["action_prob"] <= 0) | (chunk["action_prob"] > 1)
            self._refuse_any(outside, roles["action_prob"][0], "a probability above 0 and up to 1")
        if "step" in chunk:
            self._refuse_any(chunk["step"] % 1 != 0, roles["step"][0], "a whole number")
        return chunk

    def _code_of_spelling(self, label: Any) -> int:
        """LEFT and left may be one action or two, so a log with both is refused."""
        if isinstance(label, str) and len(self.actions) <= MOST_ACTIONS:
            folded = unicodedata.normalize("NFKC", label).casefold()
            if self._spellings.setdefault(folded, label) != label:
                raise ValueError(label)
        return self.code_of_action(label)

    def _numbers(self, position: int, unneeded: Any) -> Array:
        """[rows], or [rows, entries] from a column of lists."""
        column, width = self._columns[position], 1
        if pa.types.is_nested(column.type):
            lengths = np.asarray(pc.list_value_length(column).fill_null(0))
            width = lengths[0]
            self._refuse_any(
                (lengths != width) | (lengths == 0), position, "a list like the others"
            )
            column = pc.list_flatten(column)
        if _is_text(column) and self.table.decimal_commas:
            column = self._with_points(column, position)
        try:
            numbers = np.asarray(column.cast(pa.float64(), safe=False))
        except pa.ArrowException:
            numbers = np.array([_number_or_nan(cell) for cell in column])
        numbers = numbers.reshape(-1, width)
        if not (finite := np.isfinite(numbers)).all():
            self._refuse_any(~finite.all(axis=1) & ~np.asarray(unneeded), position, "a number")
            numbers = np.where(finite, numbers, 0.0)
        return numbers

    def _with_points(self, column: Any, position: int) -> Any:
        """Commas that separate no cells are decimal marks, unless the file has points too."""
        for mark in ",.":
            marked = np.asarray(pc.match_substring(column, mark).fill_null(False))
            if marked.any():
                self._marks.add(mark)
                self._refuse_any(
                    marked & (len(self._marks) > 1),
                    position,
                    "a number with the file's one decimal mark",
                )
        return pc.replace_substring(column, ",", ".")

    def _coded(self, position: int, code_of: Any, wanted: str) -> Array:
        """An integer for each cell, found once for each distinct one."""
        column = self._columns[position]
        if column.null_count or pa.types.is_nested(column.type):
            self._refuse(int(np.asarray(column.is_null()).argmax()), position, wanted)
        if code_of is _key_of and pa.types.is_integer(column.type):
            return np.asarray(column).astype(np.int64)
        encoded, codes = column.dictionary_encode(), []
        indices = np.asarray(encoded.indices)
        for number, cell in enumerate(encoded.dictionary.to_pylist()):
            try:
                codes.append(code_of(_as_meant(cell, self.table.decimal_commas)))
            except (KeyError, ValueError):
                self._refuse_any(indices == number, position, wanted)
        return np.array(codes, np.int64)[indices]

    def _refuse_any(self, wrong: Array, position: int, wanted: str) -> None:
        if wrong.any():
            self._refuse(int(wrong.argmax()), position, wanted)

    def _refuse(self, index: int, position: int, wanted: str) -> NoReturn:
        cell = self._columns[position][index].as_py()
        raise UsageError(
            f"Row {self._rows[index]} of {self.name}, column "
            f"{self.table.header[position].strip()}, "
            f"{'is empty' if cell is None else f'holds {cell!r:.60}'}; make it {wanted}."
        )


def _is_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _trimmed(column: Any) -> Any:
    """Empty text becomes null."""
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if not _is_text(column):
        return column
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.equal(column, ""), None, column)


def _number_or_nan(cell: Any) -> float:
    try:
        return float(np.asarray(pa.array([cell], cell.type).cast(pa.float64()))[0])
    except pa.ArrowException:
        return np.nan


def _as_meant(cell: Any, decimal_commas: bool) -> int | float | str:
    """1, "1" and "1.0" are the same label."""
    for kind in (int, float) if isinstance(cell, str) and "_" not in cell else ():
        try:
            cell = kind(cell.replace(",", ".") if decimal_commas else cell)
            break
        except ValueError:
            continue
    if (isinstance(cell, float) and not np.isfinite(cell)) or cell in (
        "#N/A",
        "NA",
        "N/A",
        "null",
        "NULL",
    ):
        raise ValueError(cell)
    if isinstance(cell, int | float):
        return int(cell) if cell % 1 == 0 else cell
    return str(cell)


def _lower(label: Any) -> Any:
    return label.lower() if isinstance(label, str) else label


def _key_of(label: Any) -> int:
    if isinstance(label, int) and abs(label) < 2**63:
        return label
    return int.from_bytes(hashlib.blake2b(str(label).encode(), digest_size=8).digest(), signed=True)
