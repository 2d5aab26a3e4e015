"""Reading CSV, TSV, Parquet and JSON Lines in batches, with PyArrow and without guessing types."""

import csv
import itertools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

from ..errors import UsageError, one_line
from ..kernels import Array
from .columns import checked_roles, find_roles, plain

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100  # lines
ROWS_IN_A_BATCH = 2**16
BYTES_IN_A_BATCH = 2**21


class Table:
    """Iterating gives (row numbers, columns). Rows count from 1, as an editor shows them."""

    header: list[str]
    decimal_commas = False

    def __init__(self, path: Path, renamed: Mapping[str, Any]) -> None:
        self.path, self.renamed = path, renamed
        self.skipped: list[int] = []  # empty rows that are in no batch
        try:
            self.first_row, self._batches = self._open()
        except UsageError:
            raise
        except (pa.ArrowException, ValueError, csv.Error) as error:
            raise self._unreadable(error) from error
        self.roles = checked_roles(self.header, renamed, str(path))

    def _open(self) -> tuple[int, Any]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[tuple[Array, list[Any]]]:
        done = self.first_row
        try:
            for batch in self._batches:
                rows = done + np.arange(batch.num_rows)
                gaps = np.array(self.skipped, int) - np.arange(len(self.skipped))
                yield rows + np.searchsorted(gaps, rows, side="right"), batch.columns
                done += batch.num_rows
        except pa.ArrowException as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: Exception) -> Exception:
        remedy = (
            "save it as UTF-8" if "utf" in str(error).lower() else "correct it, or its extension"
        )
        return UsageError(f"Cannot read {self.path} ({one_line(error)}); {remedy}.")


class Delimited(Table):
    """Every cell is read as text. The header is the first row that names the required columns."""

    def _open(self) -> tuple[int, Any]:
        self._ragged: Any = None
        with self.path.open(encoding="utf-8-sig") as file:
            lines = list(itertools.islice(file, HEADER_WITHIN)) or [""]
        options = [
            (len(find_roles(cells, self.renamed)[1]), number, -len(cells), separator, cells)
            for number, line in enumerate(lines)
            for separator in SEPARATORS
            for cells in csv.reader([line or "\n"], delimiter=separator, skipinitialspace=True)
        ]
        _, number, _, separator, self.header = min(options)
        checked_roles(self.header, self.renamed, str(self.path))
        self.decimal_commas, names = separator != ",", list(map(str, range(len(self.header))))
        batches = pa.csv.open_csv(
            self.path,
            pa.csv.ReadOptions(
                use_threads=False,
                block_size=BYTES_IN_A_BATCH,
                skip_rows=number + 1,
                column_names=names,
            ),
            pa.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=self._on_ragged,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return number + 2, batches

    def _on_ragged(self, row: Any) -> str:
        if row.text.strip(SEPARATORS + ' "'):
            self._ragged = row
            return "error"
        self.skipped.append(row.number)
        return "skip"

    def _unreadable(self, error: Exception) -> Exception:
        if row := self._ragged:
            return UsageError(
                f"Row {row.number} of {self.path} has {row.actual_columns} cells, and the header "
                f"has {row.expected_columns}; correct or delete that row."
            )
        return super()._unreadable(error)


class Parquet(Table):
    def _open(self) -> tuple[int, Any]:
        file = pa.parquet.ParquetFile(self.path, pre_buffer=False, buffer_size=BYTES_IN_A_BATCH)
        names = file.schema_arrow.names
        roles = checked_roles(names, self.renamed, str(self.path))
        self.header = [names[i] for i in sorted({i for role in roles.values() for i in role})]
        return 1, file.iter_batches(ROWS_IN_A_BATCH, columns=self.header, use_threads=False)


class JsonLines(Table):
    """The first records say which keys there are, and whether each holds numbers, text or flags."""

    def _unreadable(self, error: Exception) -> Exception:
        """PyArrow counts rows within a batch, so the line at fault is looked for again."""
        kinds: dict[str, Any] = {}
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            for row, line in enumerate(file, 1):
                try:
                    record = dict(json.loads(line) if line.strip() else {})
                except (ValueError, TypeError):
                    return UsageError(
                        f"Row {row} of {self.path} is not one JSON object; correct it."
                    )
                for key in record.keys() & set(getattr(self, "header", ())):
                    kind = _type_of(record[key])
                    if record[key] is not None and kinds.setdefault(key, kind) != kind:
                        return UsageError(
                            f"Row {row} of {self.path}, column {key}, holds {record[key]!r:.60}; "
                            "give it the type that earlier rows have."
                        )
        return super()._unreadable(error)

    def _open(self) -> tuple[int, Any]:
        with self.path.open(encoding="utf-8-sig") as file:
            records = [
                json.loads(line) for line in itertools.islice(file, HEADER_WITHIN) if line.strip()
            ]
        if not all(isinstance(record, dict) for record in records):
            raise ValueError("each line must hold one object")
        examples = {k: v for record in records[::-1] for k, v in record.items() if v is not None}
        names = list(examples)
        roles = checked_roles(names, self.renamed, str(self.path))
        self.header = [names[i] for i in sorted({i for role in roles.values() for i in role})]
        episode = [plain(names[i]) for i in roles.get("episode", ())]
        schema = pa.schema((n, _type_of(examples[n], plain(n) in episode)) for n in self.header)
        batches = pa.json.open_json(
            self.path,
            pa.json.ReadOptions(use_threads=False, block_size=BYTES_IN_A_BATCH),
            pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        return 1, batches


def _type_of(example: Any, is_id: bool = False) -> Any:
    if isinstance(example, list):
        return pa.list_(pa.float64())
    if type(example) is int and is_id:  # a float would merge long ids
        return pa.int64()
    return {bool: pa.bool_(), str: pa.string()}.get(type(example), pa.float64())


def open_table(path: Path, renamed: Mapping[str, Any]) -> Table:
    kinds = {
        ".parquet": Parquet,
        ".pq": Parquet,
        ".jsonl": JsonLines,
        ".ndjson": JsonLines,
        ".json": JsonLines,
    }
    return kinds.get(path.suffix.lower(), Delimited)(path, renamed)
