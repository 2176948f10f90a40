"""Sensor logs: CSV and Parquet files, read by DuckDB, with columns found by name."""

import csv
import glob
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import duckdb
import numpy as np

from dataset.plumbing.errors import NicoError
from grounding.methods.lessons import LARGEST_READING
from grounding.tables.columns import NUMBER, Rows, are_units, column_key, distinct_names, heading

MAX_BYTES = 4_000_000_000
MAX_CELLS = 200_000_000
MAX_COLUMNS = 2_000
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "--", "?")

# A spreadsheet's line of totals, a comment, or a line of text without separators.
_REMARK = """regexp_full_match(trim(c0), '(?i)((grand |sub)?totals?|sum|average|mean):?|# .*')
    OR (c1 IS NULL AND NOT regexp_matches(c0, '^ *[-+.]?[0-9]'))"""
_REMEDIES = "Write it like 1234.5, declare it --missing, or --ignore the column"
_GROUPED = r"[-+−]?[1-9]\d{0,2}[.,]\d{3}"  # 1.250 and 1,250 each have two meanings
_QUANTITY = r"[-+−]?\d+([,. ''\x{a0}\x{202f}]\d{3})*([.,]\d+)?([eE][-+]?\d+)? ?(%|°?[a-zA-Z]{0,3})"


class Log:
    """A table of readings. In a CSV file, the header is the row that names most of `expected`."""

    def __init__(self, path: Path, expected: Sequence[str], missing: Sequence[str] = ()) -> None:
        if not path.is_file():
            raise NicoError(f"there is no log at {path}.")
        if path.stat().st_size > MAX_BYTES:
            raise NicoError(f"{path} is over {MAX_BYTES // 10**9} GB. Split it.")
        self.path, self._separator = path, ""
        self._missing = [*MISSING, *(text.lower().replace("−", "-") for text in missing)]
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._database.execute("SET enable_progress_bar = false")
        self._database.execute("SET VARIABLE missing = ?", [self._missing])
        literal = glob.escape(str(path.resolve()))
        try:
            if path.suffix.lower() in (".parquet", ".pq"):
                table = self._database.read_parquet(literal, hive_partitioning=False)
                self._load(table, table.columns, len(table))
            else:
                self._read_csv(literal, expected)
        except (duckdb.Error, csv.Error, UnicodeError) as error:
            cause = "; ".join(str(error).partition("Possible")[0].strip().splitlines()[:4])[:400]
            raise NicoError(f"{path} can't be read as UTF-8 CSV or Parquet: {cause}") from None
        if not self._any("true"):
            raise NicoError(f"{path} has no rows of readings.")

    def find(self, name: str) -> str | None:
        """The column that goes by a name, if there is one."""
        found = [column for column in self.names if column == name] or [
            c for c in self.names if column_key(name) in (column_key(c), column_key(heading(c)))
        ]
        if len(found) > 1:
            raise NicoError(f"{name!r} in {self.path} may be {_listed(found)}. Rename one.")
        return found[0] if found else None

    def require(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise NicoError(f"{self.path} has no column {name!r}, only {_listed(self.names)}.")

    def drop_empty_rows(self) -> None:
        cells = [f"{_text(index)} = ''" for index in range(len(self.names))]
        self._database.execute(f"DELETE FROM log WHERE {' AND '.join(cells)}")

    def categories(self, name: str) -> tuple[np.ndarray, list[str]]:
        """A column as codes (rows,) into its distinct texts."""
        query = f"SELECT {_text(self.names.index(self.require(name)))} FROM log"
        coded = self._database.sql(query).to_arrow_table()[0].combine_chunks().dictionary_encode()
        return coded.indices.to_numpy(), coded.dictionary.to_pylist()

    def numbers(self, name: str, required: bool = False) -> np.ndarray:
        """A column (rows,) with NaN where missing. Text or dates give no rows, if not required."""
        index = self.names.index(self.require(name))
        text, number = f"replace({_text(index)}, '−', '-')", f"TRY_CAST(c{index} AS DOUBLE)"
        blank = f"list_contains(getvariable('missing'), lower({text}))"
        if self._any(f"CASE WHEN {number} IS NULL THEN NOT {blank} END"):
            plain = f"replace({text}, ',', '.')" if self._shows(",", [index]) else text
            number = f"coalesce(TRY_CAST({plain} AS DOUBLE), TRY_CAST({text} AS BOOLEAN)::DOUBLE)"
            if self._any(unread := f"{number} IS NULL AND NOT {blank}"):
                numeric = f"avg(({number} IS NOT NULL OR {text} SIMILAR TO '{_QUANTITY}')::INT)"
                share = self._database.sql(f"SELECT {numeric} > 0.1 FROM log WHERE NOT {blank}")
                if not required and share.fetchall() != [(True,)]:
                    return np.empty(0)
                self._refuse(index, unread, f"is not a plain number. {_REMEDIES}")
        if self._separator and not self._shows(".", [index]):
            doubtful = f"contains(c{index}, '.') AND {text} SIMILAR TO '{_GROUPED}'"
            every = range(len(self.names))
            if self._any(doubtful) and (
                self._shows(",", every) or (self._separator == ";" and not self._shows(".", every))
            ):
                self._refuse(
                    index, doubtful, "may have a thousands separator. Write it like 1250 or 1,25"
                )
        query = f"SELECT coalesce({number}, 'NaN') AS x FROM log"
        values = self._database.execute(query).fetchnumpy()["x"]
        marks = [float(mark.replace(",", ".")) for mark in self._missing if NUMBER.fullmatch(mark)]
        marked = np.isin(values, [*marks, *np.array(marks, np.float32)])  # Parquet may round them
        return np.where((np.abs(values) <= LARGEST_READING) & ~marked, values, np.nan)

    def _read_csv(self, literal: str, expected: Sequence[str]) -> None:
        self._separator, skipped, header, below = _find_header(self.path, expected)
        width = len(header)
        table = self._database.read_csv(
            literal,
            auto_detect=False,
            hive_partitioning=False,
            header=False,
            skiprows=skipped,
            sep=self._separator,
            quotechar='"',
            escapechar='"',
            columns={f"c{i}": "VARCHAR" for i in range(width + 2)},  # to catch surplus cells
            strict_mode=False,  # line ends may be mixed
            null_padding=True,
            parallel=False,  # padding needs it where a cell holds a line break
            na_values=["\x01"],  # so that NULL is padding, and "" an empty cell
        )
        self._load(table, header)
        # Headers recur where files were joined.
        for row in [header, *(below[:1] if are_units(below) else ())]:
            same = " AND ".join(f"{_text(i)} = ?" for i in range(len(row[:width])))
            self._database.execute(f"DELETE FROM log WHERE {same}", row[:width])
        if width > 1:
            self._database.execute(f"DELETE FROM log WHERE {_REMARK}")
        surplus = "makes more cells than the header has. Quote cells that hold the separator"
        whole_row = rf"\n(.*[{self._separator}]){{{min(width - 1, 20)}}}"
        for i in range(width):
            runaway = f"contains(c{i}, chr(10)) AND regexp_matches(c{i}, '{whole_row}')"
            self._refuse(i, runaway, "takes in the next rows. Close its quote")
        for i in (width, width + 1):
            self._refuse(i, f"{_text(i)} != ''", surplus)

    def _load(self, table: duckdb.DuckDBPyRelation, header: Sequence[str], rows: int = 0) -> None:
        if len(header) > MAX_COLUMNS or rows * len(header) > MAX_CELLS:
            limit = f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
            raise NicoError(f"{self.path} is past the limit of {limit}. Split it.")
        self.names = distinct_names(header)
        columns = ", ".join(f"#{i + 1} AS c{i}" for i in range(len(table.columns)))
        table.query("file", f"CREATE TABLE log AS SELECT {columns} FROM file")

    def _shows(self, mark: str, columns: Iterable[int]) -> bool:
        """Whether some cell proves that the mark is a decimal one, as 21,5 does."""
        decimal = rf"[-+−]?\d*[{mark}]\d+([eE][-+]?\d+)?"
        proof = "contains({0}, '{1}') AND {0} SIMILAR TO '{2}' AND {0} NOT SIMILAR TO '{3}'"
        return any(self._any(proof.format(_text(i), mark, decimal, _GROUPED)) for i in columns)

    def _any(self, condition: str) -> bool:
        return bool(self._database.sql(f"SELECT 1 FROM log WHERE {condition} LIMIT 1").fetchall())

    def _refuse(self, index: int, condition: str, fault: str) -> None:
        """Name the column's first cell that meets the condition, if any does."""
        if self._any(condition):
            rows = "(SELECT row_number() OVER (ORDER BY rowid) AS n, * FROM log)"
            query = f"SELECT n, {_text(index)} FROM {rows} WHERE {condition} ORDER BY n LIMIT 1"
            row, text = self._database.sql(query).fetchall()[0]
            column = f"column {self.names[index]!r}, " if index < len(self.names) else ""
            raise NicoError(f"{text[:40]!r} in {column}row {row} of {self.path} {fault}.")


def _find_header(path: Path, expected: Sequence[str]) -> tuple[str, int, list[str], Rows]:
    """The separator, the number of rows to skip, the header and the rows just below it."""
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(file, 60))
    keys = {column_key(heading(name)) for name in expected}
    best, separator, skipped, header, below = (0, 0, 0), "", 0, [""], Rows()
    for mark in ";,\t|":  # in a single column, a comma is a decimal one
        reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in reader]
        for n, row in enumerate(rows, 1):
            words = sum(bool(cell) and not NUMBER.fullmatch(cell) for cell in row)
            if (rank := (sum(column_key(cell) in keys for cell in row), words, len(row))) > best:
                best, separator, skipped, header = rank, mark, n, row
                below = [cells for cells in rows[n:] if any(cells)]
    if not best[0]:
        message = (
            f"{path} has no column named {_listed(expected)}. Its header seems to be: "
            f"{_listed(header)}."
        )
        if any(map(NUMBER.fullmatch, header)):
            message += " Add a header that names the columns."
        if len(header) == 1 and keys & {*map(column_key, header[0].split())}:
            message += " Its cells are separated by spaces. Use commas or tabs."
        raise NicoError(message)
    # R writes no heading over its row names. Bare ones before a comma could be a number's start.
    named = separator != "," or "".join(lines[skipped : skipped + 1]).startswith('"')
    if named and {*map(len, below[:9])} == {len(header) + 1} and any(row[-1] for row in below):
        header = ["", *header]
    return separator, skipped, header, below


def _text(index: int) -> str:
    return f"trim(coalesce(c{index}::VARCHAR, ''), ' \t\u00a0')"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in list(names)[:30])
